package kit

import (
	"math/rand/v2"
	"slices"

	pb "briscabot/briscav1"
)

// Unseen returns the cards that the seat has never seen, ascending. Each is in the stock or another hand.
func Unseen(view *pb.Observation) []pb.Card {
	seen := slices.Concat(played(view), view.Hand, []pb.Card{view.FaceUp})
	for _, exchange := range view.Exchanges {
		seen = append(seen, exchange.Taken)
	}
	return without(Deck(), seen)
}

// Known returns, by seat, the cards that are sure to be in its hand. That is all of the seat's own hand.
// Another seat shows a card by taking it in an exchange, or by drawing the face-up card.
func Known(view *pb.Observation) [][]pb.Card {
	players := view.Rules.Players
	hands := make([][]pb.Card, players)
	for _, exchange := range view.Exchanges {
		hands[exchange.Seat] = append(hands[exchange.Seat], exchange.Taken)
	}
	if view.StockSize == 0 {
		drewFirst := view.Tricks[deckSize/players-handSize-1].GetWinningSeat()
		drewLast := (drewFirst + players - 1) % players
		hands[drewLast] = append(hands[drewLast], view.FaceUp)
	}
	gone := played(view)
	for seat, hand := range hands {
		hands[seat] = without(hand, gone)
		slices.Sort(hands[seat])
	}
	hands[view.Seat] = slices.Clone(view.Hand)
	return hands
}

// Sample returns a round that agrees with all that the seat knows. Every such round is equally likely.
func Sample(view *pb.Observation, random *rand.Rand) *Round {
	hidden := Unseen(view)
	random.Shuffle(len(hidden), func(i, j int) { hidden[i], hidden[j] = hidden[j], hidden[i] })
	r := &Round{
		Rules:  view.Rules,
		Trump:  view.Trump,
		Hands:  Known(view),
		Table:  slices.Clone(view.Table.Cards),
		ToMove: int(view.Seat),
		Points: [2]int{int(view.Points[0]), int(view.Points[1])},
	}
	for place := range r.Hands {
		seat, size := (int(view.Table.Leader)+place)%len(r.Hands), len(view.Hand)
		if place < len(r.Table) {
			size--
		}
		for ; len(r.Hands[seat]) < size; hidden = hidden[1:] {
			r.pickUp(seat, hidden[0])
		}
	}
	if view.StockSize > 0 {
		r.Stock = append([]pb.Card{view.FaceUp}, hidden...)
	}
	for _, trick := range view.Tricks {
		r.hasWonATrick[trick.GetWinningSeat()] = true
	}
	r.justExchanged = slices.ContainsFunc(view.Exchanges, func(exchange *pb.Exchange) bool {
		return exchange.Seat == view.Seat && int(exchange.TricksPlayed) == len(view.Tricks)
	})
	return r
}

func played(view *pb.Observation) []pb.Card {
	cards := slices.Clone(view.Table.Cards)
	for _, trick := range view.Tricks {
		cards = append(cards, trick.Cards...)
	}
	return cards
}

func without(cards, others []pb.Card) []pb.Card {
	return slices.DeleteFunc(cards, func(card pb.Card) bool { return slices.Contains(others, card) })
}
