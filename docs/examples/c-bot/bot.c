/* Takes a trick as cheaply as it can, and otherwise gives up the least.
 *
 * It needs so little of a turn that it finds its fields with strstr. A bot that reads more should use a
 * JSON library.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_CARDS = 4, LONGEST_LINE = 65536 };

typedef struct {
  char suit; /* The initial: O, C, E or B. */
  int number;
} Card;

static const int STRENGTH[13] = {
    [2] = 0, [4] = 1, [5] = 2, [6] = 3, [7] = 4, [10] = 5, [11] = 6, [12] = 7, [3] = 8, [1] = 9};

/* The text that follows the first `key` in `text`. */
static const char *after(const char *text, const char *key) {
  const char *found = strstr(text, key);
  if (found == NULL) {
    fprintf(stderr, "this turn has no %s\n", key);
    exit(EXIT_FAILURE);
  }
  return found + strlen(key);
}

/* Reads a list such as ["CARD_OROS_7","CARD_COPAS_12"], and returns its length. */
static int read_cards(const char *list, Card cards[MOST_CARDS]) {
  int count = 0;
  const char *end = strchr(list, ']');
  while (count < MOST_CARDS && (list = strstr(list, "CARD_")) != NULL && list < end) {
    list += strlen("CARD_");
    cards[count++] = (Card){list[0], (int)strtol(after(list, "_"), NULL, 10)};
  }
  return count;
}

static int beats(Card card, Card best, char trump) {
  return card.suit == best.suit ? STRENGTH[card.number] > STRENGTH[best.number] : card.suit == trump;
}

/* Strength rises with points, so it orders by both. */
static int cost(Card card, char trump) { return (card.suit == trump ? 10 : 0) + STRENGTH[card.number]; }

/* An index into legal_actions: the plays in hand order, then an exchange, then a Black Hand. */
static int choose(const char *turn) {
  Card hand[MOST_CARDS] = {{0}};
  Card table[MOST_CARDS] = {{0}};
  int held = read_cards(after(turn, "\"hand\":"), hand);
  int played = read_cards(after(after(turn, "\"table\":"), "\"cards\":"), table);
  char trump = *after(turn, "\"trump\":\"SUIT_");

  int specials = (strstr(turn, "\"kind\":\"ACTION_KIND_EXCHANGE\"") != NULL) +
                 (strstr(turn, "\"kind\":\"ACTION_KIND_BLACK_HAND\"") != NULL);
  if (specials > 0) {
    return held + specials - 1;
  }

  int best = 0;
  for (int i = 1; i < played; i++) {
    if (beats(table[i], table[best], trump)) {
      best = i;
    }
  }
  /* The card played just before ours is the other side's, and so is every second one before it. */
  int losing = (played - best) % 2 == 1;

  int cheapest = 0;
  int winner = -1;
  for (int i = 0; i < held; i++) {
    if (cost(hand[i], trump) < cost(hand[cheapest], trump)) {
      cheapest = i;
    }
    if (losing && beats(hand[i], table[best], trump) &&
        (winner < 0 || cost(hand[i], trump) < cost(hand[winner], trump))) {
      winner = i;
    }
  }
  return winner < 0 ? cheapest : winner;
}

int main(void) {
  static char turn[LONGEST_LINE];
  while (fgets(turn, sizeof turn, stdin) != NULL) {
    printf("%d\n", choose(turn));
    fflush(stdout); /* Without this the answer would stay in a buffer. */
  }
  return 0;
}
