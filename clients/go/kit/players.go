package kit

import (
	"fmt"
	"runtime/debug"
	"strings"
	"sync/atomic"

	pb "briscabot/briscav1"
)

const (
	// Short enough that an error in every match at once fits the referee's 1 MiB.
	longestError = 1000
	longestNote  = 200
)

// Player is a bot with memory. RunPlayers makes one for each seat of each match.
type Player interface {
	// Choose returns one of the turn's legal actions.
	Choose(turn *pb.Turn) *pb.Action
	// MatchStarted is called once, before the first turn.
	MatchStarted(seat uint32, started *pb.MatchStarted)
	// RoundEnded is called after each round that is played out, with the last trick, which no turn shows.
	RoundEnded(ended *pb.RoundEnded)
	// MatchEnded is the last call.
	MatchEnded(ended *pb.MatchEnded)
}

// NoHooks is embedded in a Player, which then needs only Choose and the hooks that it has a use for.
type NoHooks struct{}

func (NoHooks) MatchStarted(uint32, *pb.MatchStarted) {}
func (NoHooks) RoundEnded(*pb.RoundEnded)             {}
func (NoHooks) MatchEnded(*pb.MatchEnded)             {}

type forgetful struct {
	NoHooks
	choose func(*pb.Turn) *pb.Action
}

func (f forgetful) Choose(turn *pb.Turn) *pb.Action { return f.choose(turn) }

var note atomic.Value

// Note keeps up to 200 bytes in the replay, with the move that is being chosen.
func Note(text string) { note.Store(cut(text, longestNote)) }

type seatKey struct {
	matchID string
	seat    uint32
}

type seat struct {
	player     Player
	commitment string
	// hookError answers the seat's next turn.
	hookError string
	// announced is whether the present stream has named the seat.
	announced bool
}

// seats keeps a Player for each seat of each running match.
type seats struct {
	newPlayer func() Player
	running   map[seatKey]*seat
	hasPlayed bool
}

func (s *seats) beginStream() {
	for key, each := range s.running {
		// What a working stream never named had ended while the bot was away, and its notice was lost.
		if s.hasPlayed && !each.announced {
			delete(s.running, key)
		}
		each.announced = false
	}
	s.hasPlayed = false
}

func (s *seats) hear(notice *pb.Notice) {
	key := seatKey{notice.MatchId, notice.Seat}
	each := s.running[key]
	var hook func()
	switch started := notice.GetMatchStarted(); {
	// A resumed referee deals an interrupted match anew under its old id, and that is another match.
	case started != nil && each != nil && each.commitment == started.DealCommitment:
		each.announced = true
		return
	case started != nil:
		each = &seat{commitment: started.DealCommitment, announced: true}
		s.running[key] = each
		hook = func() { s.playerOf(each).MatchStarted(notice.Seat, started) }
	case each != nil && notice.GetRoundEnded() != nil:
		hook = func() { s.playerOf(each).RoundEnded(notice.GetRoundEnded()) }
	case each != nil && notice.GetMatchEnded() != nil:
		delete(s.running, key)
		hook = func() { s.playerOf(each).MatchEnded(notice.GetMatchEnded()) }
	default:
		return
	}
	if failure := attempt(hook); failure != "" {
		each.hookError = failure
	}
}

func (s *seats) answer(turn *pb.Turn) *pb.Reply {
	key := seatKey{turn.MatchId, turn.Observation.GetSeat()}
	each := s.running[key]
	if each == nil {
		each = &seat{announced: true}
		s.running[key] = each
	}
	reply := &pb.Reply{TurnId: turn.Id, Error: each.hookError}
	s.hasPlayed, each.hookError = true, ""
	if reply.Error == "" {
		Note("")
		reply.Error = attempt(func() { reply.Action, reply.Note = s.playerOf(each).Choose(turn), note.Load().(string) })
	}
	return reply
}

func (s *seats) playerOf(each *seat) Player {
	if each.player == nil {
		each.player = s.newPlayer()
	}
	return each.player
}

// attempt runs the bot's own code, and describes its panic if it has one.
func attempt(code func()) (failure string) {
	defer func() {
		if cause := recover(); cause != nil {
			failure = fmt.Sprint("panic: ", cause)
			stderr.Printf("%s\n%s", failure, debug.Stack())
			failure = cut(failure, longestError)
		}
	}()
	code()
	return ""
}

// cut also mends the text, since a request that is not UTF-8 would end the stream.
func cut(text string, bytes int) string {
	return strings.ToValidUTF8(text[:min(len(text), bytes)], "")
}
