# Studies of kind `anchoring`: the whole distribution of the answers.

from biaslab.settings.anchoring import AnchoringAnswers, AnchoringData, AnchoringStudy


rule fit_single_answers:
    input:
        **tables("costs", "predictions"),
        data=data_files(AnchoringData),
    output:
        **result_tables(
            "answer_evidence",
            "answer_posteriors",
            "answer_marginals",
            "answer_people",
            "answer_distributions",
        ),
    log:
        "logs/{study}/fit_single_answers.log",
    wildcard_constraints:
        study=studies_of(AnchoringStudy),
    threads: 1
    resources:
        mem_mb=4000,
        runtime=60,
    params:
        **step("fit_single_answers", AnchoringAnswers, seeded=True),
    shell:
        RUN_STEP
