package kit

import (
	"fmt"
	"slices"

	pb "briscabot/briscav1"
)

const handSize = 3

// Round is a position with every card known. Read its fields freely, and change it only through Apply.
type Round struct {
	Rules *pb.Rules
	Trump pb.Suit
	// Hands is by seat, each ascending by code.
	Hands [][]pb.Card
	// Stock is drawn from its end, so the face-up card is the first.
	Stock []pb.Card
	// Table is the trick being played, the leader's card first.
	Table  []pb.Card
	ToMove int
	// Points is by side.
	Points [2]int
	// Result is nil until the round is over.
	Result *pb.RoundResult

	hasWonATrick  [4]bool
	justExchanged bool
}

// Actions are shared, so that a playout makes none.
var (
	plays, exchanges = actionsByCard(pb.ActionKind_ACTION_KIND_PLAY), actionsByCard(pb.ActionKind_ACTION_KIND_EXCHANGE)
	blackHand        = &pb.Action{Kind: pb.ActionKind_ACTION_KIND_BLACK_HAND}
)

func actionsByCard(kind pb.ActionKind) (actions [pb.Card_CARD_BASTOS_12 + 1]*pb.Action) {
	for _, card := range Deck() {
		actions[card] = &pb.Action{Kind: kind, Card: card}
	}
	return actions
}

// Deal begins a round with these 40 cards, top card first.
func Deal(rules *pb.Rules, deck []pb.Card, dealer int) *Round {
	players := int(rules.Players)
	dealt := handSize * players
	r := &Round{Rules: rules, Trump: Suit(deck[dealt]), Hands: make([][]pb.Card, players), ToMove: (dealer + 1) % players}
	for i, card := range deck[:dealt] {
		r.pickUp((r.ToMove+i)%players, card)
	}
	r.Stock = slices.Clone(deck[dealt:])
	slices.Reverse(r.Stock[1:])
	return r
}

// Clone returns a round that can be played without changing this one.
func (r *Round) Clone() *Round {
	twin := *r
	twin.Hands, twin.Stock, twin.Table = slices.Clone(r.Hands), slices.Clone(r.Stock), slices.Clone(r.Table)
	for seat, hand := range r.Hands {
		twin.Hands[seat] = slices.Clone(hand)
	}
	return &twin
}

// LegalActions returns the plays in hand order, then an exchange, then a Black Hand. Do not change them.
func (r *Round) LegalActions() []*pb.Action {
	if r.Result != nil {
		return nil
	}
	actions := make([]*pb.Action, 0, handSize+1)
	for _, card := range r.Hands[r.ToMove] {
		actions = append(actions, plays[card])
	}
	if card, ok := r.exchangeCard(); ok {
		actions = append(actions, exchanges[card])
	}
	if r.mayShowBlackHand() {
		actions = append(actions, blackHand)
	}
	return actions
}

// Apply makes a move for the seat to move. If it is illegal, Apply returns an error and changes nothing.
func (r *Round) Apply(action *pb.Action) error {
	if r.Result != nil {
		return fmt.Errorf("%v comes after the end of the round", action)
	}
	switch action.Kind {
	case pb.ActionKind_ACTION_KIND_PLAY:
		if r.giveUp(action.Card) {
			r.play(action.Card)
			return nil
		}
	case pb.ActionKind_ACTION_KIND_EXCHANGE:
		if card, ok := r.exchangeCard(); ok && card == action.Card {
			r.giveUp(card)
			r.pickUp(r.ToMove, r.Stock[0])
			r.Stock[0], r.justExchanged = card, true
			return nil
		}
	case pb.ActionKind_ACTION_KIND_BLACK_HAND:
		if r.mayShowBlackHand() && action.Card == pb.Card_CARD_UNSPECIFIED {
			r.end(r.ToMove%2, pb.RoundEnding_ROUND_ENDING_BLACK_HAND)
			return nil
		}
	}
	return fmt.Errorf("%v is not legal for seat %d, which holds %v", action, r.ToMove, r.Hands[r.ToMove])
}

func (r *Round) trumpCard(number int) pb.Card { return pb.Card(100*int(r.Trump) + number) }

// exchangeCard returns the card that the seat to move may give for the face-up card, if there is one.
func (r *Round) exchangeCard() (card pb.Card, ok bool) {
	if !r.Rules.Exchange || len(r.Stock) == 0 || !r.hasWonATrick[r.ToMove] || r.justExchanged {
		return card, false
	}
	card = r.trumpCard(2)
	if Points(r.Stock[0]) > 0 {
		card = r.trumpCard(7)
	}
	return card, slices.Contains(r.Hands[r.ToMove], card)
}

func (r *Round) mayShowBlackHand() bool {
	return r.Rules.BlackHand && slices.Equal(r.Hands[r.ToMove], []pb.Card{r.trumpCard(1), r.trumpCard(3), r.trumpCard(12)})
}

func (r *Round) giveUp(card pb.Card) bool {
	hand := r.Hands[r.ToMove]
	place := slices.Index(hand, card)
	if place >= 0 {
		r.Hands[r.ToMove] = slices.Delete(hand, place, place+1)
	}
	return place >= 0
}

func (r *Round) pickUp(seat int, card pb.Card) {
	r.Hands[seat] = append(r.Hands[seat], card)
	slices.Sort(r.Hands[seat])
}

func (r *Round) play(card pb.Card) {
	players := len(r.Hands)
	r.Table, r.ToMove, r.justExchanged = append(r.Table, card), (r.ToMove+1)%players, false
	if len(r.Table) < players {
		return
	}
	best, points := 0, 0
	for i, played := range r.Table {
		points += Points(played)
		if Beats(played, r.Table[best], r.Trump) {
			best = i
		}
	}
	winner := (r.ToMove + best) % players
	r.Points[winner%2] += points
	r.Table, r.ToMove, r.hasWonATrick[winner] = r.Table[:0], winner, true
	for i := 0; i < players && len(r.Stock) > 0; i++ {
		top := len(r.Stock) - 1
		r.pickUp((winner+i)%players, r.Stock[top])
		r.Stock = r.Stock[:top]
	}
	switch {
	case len(r.Hands[winner]) > 0:
	case r.Points[0] == r.Points[1]:
		r.end(winner%2, pb.RoundEnding_ROUND_ENDING_LAST_TRICK)
	case r.Points[0] > r.Points[1]:
		r.end(0, pb.RoundEnding_ROUND_ENDING_POINTS)
	default:
		r.end(1, pb.RoundEnding_ROUND_ENDING_POINTS)
	}
}

func (r *Round) end(side int, ending pb.RoundEnding) {
	points := []uint32{uint32(r.Points[0]), uint32(r.Points[1])}
	r.Result = &pb.RoundResult{WinningSide: uint32(side), Points: points, Ending: ending}
}
