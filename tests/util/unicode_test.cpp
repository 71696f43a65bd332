#include "util/unicode.h"

#include <doctest/doctest.h>
#include <rapidcheck.h>

#include "util/printable.h"
#include "util/text.h"

namespace cuda_doctor::unicode_test {

struct Piece {
  std::string bytes;
  std::string valid;
  std::string shown;
  std::size_t columns;
};

// No two of these make another character when they meet.
std::vector<Piece> some_pieces() {
  static const std::vector<Piece> kPieces = {{"a", "a", "a", 1},
                                             {"é", "é", "é", 1},
                                             {"\u0301", "\u0301", "\u0301", 0},
                                             {"漢", "漢", "漢", 2},
                                             {"😀", "😀", "😀", 2},
                                             {"\x1b", "\x1b", "\\x1b", 1},
                                             {"\u2028", "\u2028", "\\u2028", 0},
                                             {"\xFF", "\uFFFD", "\uFFFD", 1},
                                             {"\xE9", "\uFFFD", "\uFFFD", 1}};
  return *rc::gen::container<std::vector<Piece>>(rc::gen::elementOf(kPieces));
}

TEST_CASE("any mix of characters and bad bytes is repaired, shown and measured one by one") {
  CHECK(rc::check([] {
    Piece whole{};
    for (const Piece& piece : some_pieces()) {
      whole = {whole.bytes + piece.bytes, whole.valid + piece.valid, whole.shown + piece.shown,
               whole.columns + piece.columns};
    }
    RC_ASSERT(valid_utf8(whole.bytes) == whole.valid);
    RC_ASSERT(printable(whole.bytes) == whole.shown);
    RC_ASSERT(display_width(whole.bytes) == whole.columns);
  }));
}

TEST_CASE("abbreviate keeps every whole character that fits") {
  CHECK(rc::check([] {
    const auto limit = *rc::gen::inRange<std::size_t>(3, 60);
    std::string text;
    std::string kept;
    for (const Piece& piece : some_pieces()) {
      text += piece.bytes;
      if (text.size() + 3 <= limit) kept = text;
    }
    RC_ASSERT(abbreviate(text, limit) == (text.size() <= limit ? text : kept + "..."));
  }));
}

TEST_CASE("overlong forms, surrogates and codes past U+10FFFF are not UTF-8") {
  CHECK(valid_utf8("\xC0\xAF") == "\uFFFD\uFFFD");
  CHECK(valid_utf8("\xED\xA0\x80") == "\uFFFD\uFFFD\uFFFD");
  CHECK(valid_utf8("\xF4\x90\x80\x80") == "\uFFFD\uFFFD\uFFFD\uFFFD");
}

}  // namespace cuda_doctor::unicode_test
