// Tests of Choose. The bot's source is included whole, with its main under another name.
#include <iostream>

#define main bot_main
#include "bot.cc"  // NOLINT(bugprone-suspicious-include)
#undef main

int main() {
  using namespace brisca;
  Turn turn;
  Observation& view = *turn.mutable_observation();
  view.mutable_rules()->set_players(2);
  view.set_trump(v1::SUIT_ESPADAS);
  view.set_face_up(v1::CARD_ESPADAS_4);
  view.set_stock_size(34);
  view.mutable_points()->Resize(2, 0);
  view.mutable_table()->set_leader(1);
  view.mutable_table()->add_cards(v1::CARD_OROS_1);
  for (const Card card : {v1::CARD_COPAS_5, v1::CARD_ESPADAS_2, v1::CARD_BASTOS_12}) {
    view.add_hand(card);
    *turn.add_legal_actions() = Play(card);
  }
  const bool trumps_an_ace = Choose(turn).card() == v1::CARD_ESPADAS_2;
  std::cout << "trumps an ace: " << (trumps_an_ace ? "ok" : "FAILED") << "\n";
  return trumps_an_ace ? 0 : 1;
}
