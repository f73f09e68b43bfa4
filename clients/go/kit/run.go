// Package kit connects a Brisca bot to the referee, and knows the game.
package kit

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"log"
	mathrand "math/rand/v2"
	"os"
	"strings"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"

	pb "briscabot/briscav1"
)

const (
	matchesAtOnce = 256
	firstPause    = 50 * time.Millisecond
	longestPause  = time.Second
	patience      = 5 * time.Minute
)

var stderr = log.New(os.Stderr, "brisca: ", 0)

// Option changes how a bot presents itself.
type Option func(*bot)

// WithVersion has this text, such as a commit hash, recorded with the results.
func WithVersion(version string) Option {
	return func(b *bot) { b.version = cut(version, longestNote) }
}

// Run answers each turn with choose, one call at a time, and returns when there is nothing more to play.
// It exits the process if the referee refuses the bot or stays away.
func Run(choose func(*pb.Turn) *pb.Action, options ...Option) {
	RunPlayers(func() Player { return forgetful{choose: choose} }, options...)
}

// RunPlayers is Run for a bot with memory. It calls newPlayer for each seat of each match.
func RunPlayers(newPlayer func() Player, options ...Option) {
	s, err := settingsFromEnv()
	if err != nil {
		stderr.Print(err)
		os.Exit(2)
	}
	b := bot{settings: s, seats: seats{newPlayer: newPlayer, running: map[seatKey]*seat{}}, instanceID: rand.Text()}
	for _, option := range options {
		option(&b)
	}
	if err := b.playToTheEnd(); err != nil {
		stderr.Fatal(err)
	}
}

type bot struct {
	settings
	seats
	instanceID string
	version    string
}

func (b *bot) playToTheEnd() error {
	pause, lastHeard, met, reported := firstPause, time.Now(), false, false
	for {
		welcomed, err := b.playStream()
		if errors.Is(err, io.EOF) {
			return nil
		}
		cause := status.Convert(err)
		switch cause.Code() {
		case codes.Unavailable, codes.Unknown, codes.Internal, codes.Canceled, codes.DeadlineExceeded:
		default:
			return fmt.Errorf("the referee refused this bot: %s", cause.Message())
		}
		if welcomed {
			pause, lastHeard, met, reported = firstPause, time.Now(), true, false
		}
		// gRPC has no code for this.
		if !met && strings.Contains(cause.Message(), "certificate") {
			return fmt.Errorf("cannot trust %s, check BRISCA_CA and the host's name: %s", b.address, cause.Message())
		}
		// A referee that launched the bot ends it too, so it cannot be gone, however long it is stopped.
		if env("BRISCA_LAUNCHED") == "" && time.Since(lastHeard) > patience {
			return fmt.Errorf("gave up on the referee at %s: %s", b.address, cause.Message())
		}
		if !reported {
			stderr.Printf("no referee at %s, trying again: %s", b.address, cause.Message())
			if !met {
				stderr.Print("if it is running, check BRISCA_ADDRESS and BRISCA_TLS")
			}
			reported = true
		}
		time.Sleep(pause/2 + mathrand.N(pause/2))
		pause = min(2*pause, longestPause)
	}
}

// playStream returns io.EOF for a stream that ended with OK.
func (b *bot) playStream() (welcomed bool, err error) {
	// An old connection would add gRPC's own backoff, which grows to minutes.
	conn, err := b.dial()
	if err != nil {
		return false, err
	}
	defer conn.Close()
	ctx := metadata.AppendToOutgoingContext(context.Background(), "authorization", "Bearer "+b.token)
	stream, err := pb.NewRefereeServiceClient(conn).Play(ctx)
	if err != nil {
		return false, err
	}
	hello := &pb.Hello{MatchesAtOnce: matchesAtOnce, InstanceId: b.instanceID, Version: b.version, Practice: b.practice}
	_ = stream.Send(&pb.PlayRequest{Hello: hello}) // If this fails, Recv says why.

	out := outbox{stream: stream}
	for {
		response, err := stream.Recv()
		if err != nil {
			return welcomed, err
		}
		if response.Welcome != nil {
			welcomed, b.practice = true, ""
			b.beginStream()
		}
		for _, notice := range response.Notices {
			switch event := notice.Event.(type) {
			case *pb.Notice_Fault:
				stderr.Printf("fault in match %s: %s", notice.MatchId, event.Fault.Detail)
			case *pb.Notice_Message:
				stderr.Print(event.Message)
			default:
				b.hear(notice)
			}
		}
		for _, turn := range response.Turns {
			if !out.add(b.answer(turn)) {
				break
			}
		}
		out.flush()
	}
}
