package main

import (
	"testing"

	pb "briscabot/briscav1"
	"briscabot/kit"
)

func TestTrumpsAnAce(t *testing.T) {
	turn := &pb.Turn{Observation: &pb.Observation{
		Rules:     &pb.Rules{Players: 2},
		Hand:      []pb.Card{pb.Card_CARD_COPAS_5, pb.Card_CARD_ESPADAS_2, pb.Card_CARD_BASTOS_12},
		Trump:     pb.Suit_SUIT_ESPADAS,
		FaceUp:    pb.Card_CARD_ESPADAS_4,
		StockSize: 34,
		Points:    []uint32{0, 0},
		Table:     &pb.Trick{Leader: 1, Cards: []pb.Card{pb.Card_CARD_OROS_1}},
	}}
	for _, card := range turn.Observation.Hand {
		turn.LegalActions = append(turn.LegalActions, kit.Play(card))
	}
	if played := choose(turn).Card; played != pb.Card_CARD_ESPADAS_2 {
		t.Errorf("played %v, not the 2 of trump", played)
	}
}
