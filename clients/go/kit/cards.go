package kit

import pb "briscabot/briscav1"

const deckSize = 40

var (
	strengthByNumber = [13]int{2: 0, 4: 1, 5: 2, 6: 3, 7: 4, 10: 5, 11: 6, 12: 7, 3: 8, 1: 9}
	pointsByNumber   = [13]int{1: 11, 3: 10, 12: 4, 11: 3, 10: 2}
)

// Deck returns the 40 cards, ascending by code.
func Deck() []pb.Card {
	deck := make([]pb.Card, 0, deckSize)
	for suit := range pb.Card(4) {
		for _, number := range []pb.Card{1, 2, 3, 4, 5, 6, 7, 10, 11, 12} {
			deck = append(deck, 100*(suit+1)+number)
		}
	}
	return deck
}

// Suit returns the card's suit.
func Suit(card pb.Card) pb.Suit { return pb.Suit(card / 100) }

// Number returns the number on the card: 1 to 7, or 10 to 12.
func Number(card pb.Card) int { return int(card % 100) }

// Points returns what the card scores. The deck holds 120.
func Points(card pb.Card) int { return pointsByNumber[Number(card)] }

// Strength compares cards of one suit, from 0 for the 2 to 9 for the 1.
func Strength(card pb.Card) int { return strengthByNumber[Number(card)] }

// Beats reports whether card takes the trick from best, the card that is winning it so far.
func Beats(card, best pb.Card, trump pb.Suit) bool {
	if Suit(card) == Suit(best) {
		return Strength(card) > Strength(best)
	}
	return Suit(card) == trump
}

// Winning returns the seat and card that are winning the trick on the table. ok is false if it has no cards.
func Winning(view *pb.Observation) (seat uint32, best pb.Card, ok bool) {
	for i, card := range view.GetTable().GetCards() {
		if !ok || Beats(card, best, view.Trump) {
			seat, best, ok = (view.Table.Leader+uint32(i))%view.Rules.Players, card, true
		}
	}
	return seat, best, ok
}

// Play returns the action that puts the card on the table.
func Play(card pb.Card) *pb.Action {
	return &pb.Action{Kind: pb.ActionKind_ACTION_KIND_PLAY, Card: card}
}
