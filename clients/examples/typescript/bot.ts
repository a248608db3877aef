// A bot on Connect's web client that plays a whole game. docs/api/typescript.md says how to build and run it.

import { createClient } from "@connectrpc/connect";
import { createConnectTransport } from "@connectrpc/connect-web";
import { GameService } from "./gen/femhundre/v1/game_pb.js";
import { LobbyService } from "./gen/femhundre/v1/lobby_pb.js";
import type { Move } from "./gen/femhundre/v1/move_pb.js";
import { BotLevel } from "./gen/femhundre/v1/setup_pb.js";

/** Lays what it can, and otherwise draws or discards. */
function choose(legal: Move[]): Move {
  const eager = legal.find(({ kind }) => kind.case === "meld" || kind.case === "layOff" || kind.case === "draw");
  return eager ?? legal[legal.length - 1];
}

const transport = createConnectTransport({ baseUrl: process.argv[2] });
const lobby = createClient(LobbyService, transport);
const games = createClient(GameService, transport);

const { token } = await lobby.createPlayer({ name: "TypeScript", botPlayer: true });
const signedIn = { headers: { authorization: `Bearer ${token}` } };

const { table } = await lobby.createTable({ bots: [BotLevel.STEADY], start: true }, signedIn);
const gameId = table!.gameId;

for await (const { view } of games.watchGame({ gameId, includeView: true }, signedIn)) {
  if (view?.ended) {
    console.log(`Game ${gameId} ended ${view.ended.totals.join(", ")}`);
  } else if (view?.legalMoves.length) {
    await games.makeMoves({ gameId, moves: [choose(view.legalMoves)], requestId: crypto.randomUUID() }, signedIn);
  }
}
