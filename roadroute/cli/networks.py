"""The commands about a whole network."""

from argparse import Namespace

from roadroute.cli.options import inputs_of, network_of, print_report, say, settings_of
from roadroute.errors import RoadrouteError
from roadroute.files.outputs import check_output
from roadroute.network.sources import download


def app(options: Namespace) -> None:
    from roadroute.web.server import serve

    serve(options.network, port=options.port, open_browser=not options.no_browser)


def build(options: Namespace) -> None:
    check_output(options.output, inputs_of(options), (".rrn",))
    if options.output == "-":
        raise RoadrouteError("A network cannot go to standard output: name a .rrn file.")
    if options.network:
        network = network_of(options, cache=False)
    else:
        area = options.place if options.bbox is None else tuple(options.bbox)
        fetching = {"margin_m": options.margin_m, "refresh": options.refresh, "progress": say}
        network = download(area, **fetching, **settings_of(options))
    network.save(options.output)
    say(f"Saved {len(network.way_ids):,} {network.profile} roads to {options.output}.")


def info(options: Namespace) -> None:
    network = network_of(options)
    if options.output:
        from roadroute.files.exports import write_table

        write_table(network.roads, options.output, inputs=inputs_of(options))
    if options.output != "-":
        print_report(network.info())
