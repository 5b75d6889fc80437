# `params` holds a digest of each rule's code. The `code` trigger goes by dates instead, and would
# rerun everything after a reinstall.
rerun-triggers: [mtime, params, input, software-env]
rerun-incomplete: true
keep-going: true # one broken study does not stop the others
scheduler: greedy # the default one starts a solver for every decision
