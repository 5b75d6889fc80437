"""`tenfold export`."""

from argparse import Namespace

from tenfold.cli.terminal import check_output
from tenfold.data.networks import write_network
from tenfold.errors import TenfoldError
from tenfold.models.predictor import Predictor


def main(given: Namespace) -> int:
    network = Predictor.open(given.results, given.model).model.network
    check_output(given.output, given.results)
    if given.output.is_file():  # it may be the graph that someone drew
        raise TenfoldError(f"{given.output} exists already. Choose another name, or delete it.")
    write_network(network, given.output)
    return 0
