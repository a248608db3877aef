"""A tournament's standings as CSV."""

import io

from femhundre.v1 import tournament_pb2 as pb
from femhundre_log.files.erased import ERASED_NAME
from femhundre_services.runtime.serving.fields import checked_name
from femhundre_services.runtime.spreadsheet import csv_writer


def standings_csv(tournament: pb.Tournament, request: pb.DownloadTournamentRequest) -> str:
    """`tournament` must be whole. A heat's cell is empty if it was missed, or has no result yet."""
    shown_as = {ERASED_NAME: checked_name(request.erased_name or ERASED_NAME, "erased_name")}
    heats = (f"heat_{heat.number}" for heat in tournament.heats)
    columns = ("place", "name", "points", "margin", *heats, "adjustment", "withdrawn", "number", "player_id")
    write = csv_writer(stream := io.BytesIO(), columns, ";" if request.semicolons else ",")
    write(
        (
            *(line.place, shown_as.get(line.name, line.name), line.points, line.margin),
            *(heat.points if heat.HasField("points") else None for heat in line.heats),
            *(line.adjustment, line.withdrawn, line.number, line.player_id),
        )
        for line in tournament.entrants
    )
    return stream.getvalue().decode()
