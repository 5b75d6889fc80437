rule report:
    input:
        results=rules.summarize.output.results,
    output:
        page=STUDY + "/report.html",
    shell:
        "touch {output:q}"


rule index:
    input:
        expand(rules.report.output.page, study=PLANS),
    output:
        page="results/index.html",
    shell:
        "touch {output:q}"
