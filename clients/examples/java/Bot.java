// A bot on grpc-java that plays a whole game. docs/api/java.md says how to build and run it.

import femhundre.v1.*;
import io.grpc.ManagedChannel;
import io.grpc.ManagedChannelBuilder;
import io.grpc.Metadata;
import io.grpc.stub.MetadataUtils;
import java.util.List;
import java.util.UUID;

public class Bot {
  public static void main(String[] args) {
    ManagedChannel channel = ManagedChannelBuilder.forTarget(args[0]).usePlaintext().build();
    try {
      play(channel);
    } finally {
      channel.shutdownNow();
    }
  }

  static void play(ManagedChannel channel) {
    var lobby = LobbyServiceGrpc.newBlockingStub(channel);
    var player = lobby.createPlayer(CreatePlayerRequest.newBuilder().setName("Java").setBotPlayer(true).build());

    var headers = new Metadata();
    headers.put(Metadata.Key.of("authorization", Metadata.ASCII_STRING_MARSHALLER), "Bearer " + player.getToken());
    var signedIn = MetadataUtils.newAttachHeadersInterceptor(headers);
    var games = GameServiceGrpc.newBlockingStub(channel).withInterceptors(signedIn);

    var table = CreateTableRequest.newBuilder().addBots(BotLevel.BOT_LEVEL_STEADY).setStart(true);
    String gameId = lobby.withInterceptors(signedIn).createTable(table.build()).getTable().getGameId();

    var watch = games.watchGame(WatchGameRequest.newBuilder().setGameId(gameId).setIncludeView(true).build());
    while (watch.hasNext()) {
      View view = watch.next().getView();
      if (view.hasEnded()) {
        System.out.println("Game " + gameId + " ended " + view.getEnded().getTotalsList());
      } else if (view.getLegalMovesCount() > 0) {
        games.makeMoves(MakeMovesRequest.newBuilder()
            .setGameId(gameId)
            .addMoves(choose(view.getLegalMovesList()))
            .setRequestId(UUID.randomUUID().toString())
            .build());
      }
    }
  }

  /** Lays what it can, and otherwise draws or discards. */
  static Move choose(List<Move> legal) {
    return legal.stream()
        .filter(move -> move.hasMeld() || move.hasLayOff() || move.hasDraw())
        .findFirst()
        .orElse(legal.get(legal.size() - 1));
  }
}
