package kit

import (
	"sync"
	"time"

	pb "briscabot/briscav1"
)

// Half of the 10 ms that the protocol allows, since timers run late.
const hold = 5 * time.Millisecond

// An outbox sends replies together, but on time even while the bot thinks about the next turn.
type outbox struct {
	mu      sync.Mutex
	stream  pb.RefereeService_PlayClient
	replies []*pb.Reply
	broken  bool
}

// add reports false once the stream has ended.
func (o *outbox) add(reply *pb.Reply) bool {
	o.mu.Lock()
	defer o.mu.Unlock()
	if len(o.replies) == 0 {
		time.AfterFunc(hold, o.flush)
	}
	o.replies = append(o.replies, reply)
	return !o.broken
}

func (o *outbox) flush() {
	o.mu.Lock()
	defer o.mu.Unlock()
	if len(o.replies) > 0 && !o.broken {
		o.broken = o.stream.Send(&pb.PlayRequest{Replies: o.replies}) != nil
	}
	o.replies = nil
}
