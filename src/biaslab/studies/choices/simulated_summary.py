"""The agents that played a simulated study, in sentences."""

from biaslab.report.prose import Section, counted, joined, number, table, text
from biaslab.studies.choices.methods import priors_in_words
from biaslab.studies.choices.simulated_settings import Simulation


def simulation_section(simulation: Simulation) -> Section:
    agents = simulation.simulate
    rows = [
        [text(name), text(model.title), priors_in_words(model)] for name, model in agents.items()
    ]
    size = (
        f"{counted(simulation.participants, 'participant')} per agent, with "
        f"{counted(simulation.episodes, 'episode')} per participant and condition"
    )
    if simulation.world is None:
        world = "Each episode's world was drawn from the task's own belief or prior."
    elif isinstance(simulation.world, str):
        world = f"The true world was {text(simulation.world)}."
    else:
        world = f"The arms' true chances were {joined(map(number, simulation.world))}."
    paragraphs = [
        f"There {'is' if simulation.participants == 1 else 'are'} {size}. The choices are in "
        "`simulated_choices.csv`, and each participant's true values in `simulated_agents.csv`.",
        table(["Agent", "Rule", "Values"], rows),
    ]
    methods = [f"The choices were simulated: {size}.", world]
    methods += [f"The agent {name} ({rule}) had {values}." for name, rule, values in rows]
    return Section("Simulated agents", paragraphs, methods=methods)
