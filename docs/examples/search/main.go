// Tries each card in imagined rounds, plays them out greedily, and takes the one that scored best.
package main

//go:generate go run ./tools/protogen
//go:generate go build -buildvcs=false -o bin/ .

import (
	"fmt"
	"math/rand/v2"
	"slices"

	pb "briscabot/briscav1"
	"briscabot/kit"
)

const samples = 200

// greedy plays the cheapest card that beats the one led, or else the cheapest of all.
func greedy(round *kit.Round) *pb.Action {
	cost := func(card pb.Card) int {
		value := kit.Strength(card)
		if kit.Suit(card) == round.Trump {
			value += 10
		}
		if len(round.Table) > 0 && kit.Beats(card, round.Table[0], round.Trump) {
			value -= 20
		}
		return value
	}
	return kit.Play(slices.MinFunc(round.Hands[round.ToMove], func(a, b pb.Card) int { return cost(a) - cost(b) }))
}

func playOut(round *kit.Round, action *pb.Action, side uint32) int {
	for round.Apply(action) == nil && round.Result == nil {
		action = greedy(round)
	}
	return round.Points[side]
}

func choose(turn *pb.Turn) *pb.Action {
	view, actions := turn.Observation, turn.LegalActions
	if last := actions[len(actions)-1]; last.Kind != pb.ActionKind_ACTION_KIND_PLAY {
		return last
	}
	random := rand.New(rand.NewPCG(uint64(turn.Seed), uint64(len(view.Tricks))))
	totals := make([]int, len(actions))
	for range samples {
		round := kit.Sample(view, random)
		for i, action := range actions {
			totals[i] += playOut(round.Clone(), action, view.Seat%2)
		}
	}
	best := slices.Max(totals)
	kit.Note(fmt.Sprint("expects ", best/samples))
	return actions[slices.Index(totals, best)]
}

func main() {
	kit.Run(choose, kit.WithVersion("search 1"))
}
