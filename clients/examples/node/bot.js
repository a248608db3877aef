// A bot made from the .proto files alone: node bot.js [HOST:PORT]
// It knows no rules. Each view lists the legal moves, and it sends one back as it came.

import { randomUUID } from "node:crypto";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import grpc from "@grpc/grpc-js";
import protoLoader from "@grpc/proto-loader";

const includeDirs = [fileURLToPath(new URL("../../../protos", import.meta.url))];
const files = ["femhundre/v1/lobby.proto", "femhundre/v1/game.proto"];
const definition = protoLoader.loadSync(files, { includeDirs, defaults: true, oneofs: true, enums: String });
const { LobbyService, GameService } = grpc.loadPackageDefinition(definition).femhundre.v1;

const address = process.argv[2] ?? "127.0.0.1:50051";
const lobby = new LobbyService(address, grpc.credentials.createInsecure());
const games = new GameService(address, grpc.credentials.createInsecure());
const metadata = new grpc.Metadata();
const ask = (method, request) => promisify(lobby[method]).call(lobby, request, metadata);

function choose(legalMoves) {
  for (const kind of ["meld", "layOff", "draw", "discard"]) {
    const moves = legalMoves.filter((move) => move.kind === kind);
    if (moves.length) return moves[Math.floor(Math.random() * moves.length)];
  }
}

async function play() {
  const { token } = await ask("createPlayer", { name: "Node" });
  metadata.set("authorization", `Bearer ${token}`);
  const { table } = await ask("createTable", { bots: ["BOT_LEVEL_STEADY"], start: true });
  metadata.set("femhundre-game", table.gameId);

  const stream = games.play(metadata);
  stream.write({ watch: { gameId: table.gameId, includeView: true } });
  for await (const { view, answer } of stream) {
    if (answer?.refusal) throw new Error(`${answer.refusal.reason}: ${answer.refusal.message}`);
    if (view?.ended) {
      console.log(JSON.stringify({ gameId: table.gameId, totals: view.ended.totals, winners: view.ended.winners }));
      stream.end();
    } else if (view?.legalMoves.length) {
      stream.write({ moves: { moves: [choose(view.legalMoves)], requestId: randomUUID() } });
    }
  }
}

try {
  await play();
} catch (error) {
  console.error(error.message);
  process.exit(1);
}
