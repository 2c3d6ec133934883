"""The commands for studies."""

from argparse import Namespace
from pathlib import Path

from roadroute.cli.options import (
    inputs_of,
    job_of,
    network_of,
    print_lines,
    print_report,
    reading_of,
    say,
)
from roadroute.errors import RoadrouteError
from roadroute.files.exports import write_table
from roadroute.files.outputs import check_output
from roadroute.studies import wording
from roadroute.studies.coverage import PEOPLE
from roadroute.studies.coverage import coverage as find_coverage
from roadroute.studies.critical import critical_roads
from roadroute.studies.demand import Demand
from roadroute.studies.impact import compare_scenarios


def _demand_of(options: Namespace) -> Demand:
    if options.zones:
        rate = options.trips_per_person
        return Demand.from_zones(
            options.zones, options.trips, trips_per_person=rate, **reading_of(options)
        )
    if options.trips:
        return Demand.from_trips(options.trips, **reading_of(options))
    say("With neither --trips nor --zones, the trips are synthetic: they are not real travel.")
    return Demand.synthetic()


def impact(options: Namespace) -> None:
    if options.output == "-":
        raise RoadrouteError("A study cannot go to standard output: name a folder.")
    names = ("cost_per_hour", "cost_per_km", "facilities", "minutes")
    settings = {name: getattr(options, name) for name in names}
    with job_of(options) as job:
        compared = compare_scenarios(
            network_of(options), options.scenarios, _demand_of(options), **settings, **job
        )
    compared.save(options.output, inputs=inputs_of(options))
    for study in compared.studies:
        print_lines(f"{study.name}: {wording.verdict(study.summary)}")
        cover = wording.cover_figures(study.cover.summary, options.minutes) if study.cover else {}
        print_report(wording.figures(study.summary) | cover)
    say(f"{wording.ASSUMPTION} The report is {Path(options.output) / 'report.html'}.")


def critical(options: Namespace) -> None:
    check_output(options.output, inputs_of(options))
    with job_of(options) as job:
        ranking = critical_roads(
            network_of(options), _demand_of(options), scenario=options.scenario, **job
        )
    write_table(ranking, options.output)
    worst = ranking.iloc[0]
    say(
        f"Ranked {len(ranking):,} roads. Closing the first, on way {worst['way_id']}, adds "
        f"{wording.number(worst['added_hours'])} free-flow hours."
    )


def coverage(options: Namespace) -> None:
    check_output(options.output, inputs_of(options))
    zones = find_coverage(
        network_of(options),
        options.facilities,
        options.zones,
        options.minutes,
        scenario=options.scenario,
        direction=options.direction,
        **reading_of(options),
    )
    write_table(zones, options.output)
    for label, text in wording.cover_figures(zones[list(PEOPLE)].sum(), options.minutes).items():
        say(f"{label}: {text}")
    say("Times are free-flow.")
