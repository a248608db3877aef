// A bot on grpc-go that plays a whole game. docs/api/go.md says how to build and run it.
package main

import (
	"context"
	"fmt"
	"log"
	"os"

	"google.golang.org/grpc"
	"google.golang.org/grpc/metadata"

	pb "example.com/bot/femhundre/v1"
)

func main() {
	conn, err := grpc.Dial(os.Args[1], grpc.WithInsecure())
	check(err)
	defer conn.Close()
	lobby, games := pb.NewLobbyServiceClient(conn), pb.NewGameServiceClient(conn)

	player, err := lobby.CreatePlayer(context.Background(), &pb.CreatePlayerRequest{Name: "Go", BotPlayer: true})
	check(err)
	ctx := metadata.AppendToOutgoingContext(context.Background(), "authorization", "Bearer "+player.Token)

	bots := []pb.BotLevel{pb.BotLevel_BOT_LEVEL_STEADY}
	created, err := lobby.CreateTable(ctx, &pb.CreateTableRequest{Bots: bots, Start: true})
	check(err)
	gameID := created.Table.GameId

	watch, err := games.WatchGame(ctx, &pb.WatchGameRequest{GameId: gameID, IncludeView: true})
	check(err)
	for {
		message, err := watch.Recv()
		check(err)
		view := message.GetView()
		if ended := view.GetEnded(); ended != nil {
			fmt.Println("Game", gameID, "ended", ended.Totals)
			return
		}
		if legal := view.GetLegalMoves(); len(legal) > 0 {
			_, err := games.MakeMoves(ctx, &pb.MakeMovesRequest{
				GameId:    gameID,
				Moves:     []*pb.Move{choose(legal)},
				RequestId: fmt.Sprint("after-", view.Cursor.Version),
			})
			check(err)
		}
	}
}

// choose lays what it can, and otherwise draws or discards.
func choose(legal []*pb.Move) *pb.Move {
	for _, move := range legal {
		switch move.Kind.(type) {
		case *pb.Move_Meld, *pb.Move_LayOff, *pb.Move_Draw:
			return move
		}
	}
	return legal[len(legal)-1]
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
