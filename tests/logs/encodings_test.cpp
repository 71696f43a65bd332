#include "logs/gather/encodings.h"

#include <doctest/doctest.h>
#include <rapidcheck.h>

namespace cuda_doctor::logs::encodings_test {

struct Spelling {
  std::string utf8;
  std::u32string utf16;
  std::u32string utf32;
};

TEST_CASE("text after a byte-order mark comes back as UTF-8, wherever the reads cut it") {
  const std::vector<Spelling> spellings = {{"a", {'a'}, {'a'}},
                                           {"é", {0xE9}, {0xE9}},
                                           {"漢", {0x6F22}, {0x6F22}},
                                           {"😀", {0xD83D, 0xDE00}, {0x1F600}},
                                           {"\uFFFD!", {0xD83D, '!'}, {0x110000, '!'}},
                                           {"\uFFFD", {0xDE00}, {0xFFFFFFFF}}};
  CHECK(rc::check([&](bool wide, bool big_endian) {
    std::string expected = "\uFEFFx";
    std::u32string units = U"\uFEFFx";
    for (const auto& each :
         *rc::gen::container<std::vector<Spelling>>(rc::gen::elementOf(spellings))) {
      expected += each.utf8;
      units += wide ? each.utf32 : each.utf16;
    }
    const int size = wide ? 4 : 2;
    std::string file;
    for (const char32_t unit : units) {
      for (int i = 0; i < size; ++i) file += char(unit >> 8 * (big_endian ? size - 1 - i : i));
    }
    const Decoder decode = decoder_for(file);
    RC_ASSERT(bool(decode));
    const auto step = *rc::gen::inRange<std::size_t>(1, 12);
    std::string unread;
    std::string text;
    for (std::size_t at = 0; at < file.size(); at += step)
      text += decode(unread += file.substr(at, step));
    RC_ASSERT(text == expected);
    RC_ASSERT(unread.empty());
  }));
}

TEST_CASE("nothing but a byte-order mark names an encoding") {
  CHECK_FALSE(bool(decoder_for(std::string_view("a\0b\0c\0d\0e\0f\0g\0h\0", 16))));
  CHECK_FALSE(bool(decoder_for("\xEF\xBB\xBF")));
}

}  // namespace cuda_doctor::logs::encodings_test
