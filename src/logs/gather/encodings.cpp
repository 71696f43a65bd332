#include "logs/gather/encodings.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <locale>
#include <span>

#include "util/unicode.h"

namespace cuda_doctor::logs {
namespace {

// Not iconv: glibc's loads a module for UTF-16, which the static executable cannot count on.
template <class Unit, std::endian kOrder>
std::string decode_units(std::string& bytes) {
  std::basic_string<Unit> units(bytes.size() / sizeof(Unit), 0);
  std::memcpy(units.data(), bytes.data(), units.size() * sizeof(Unit));
  if constexpr (kOrder != std::endian::native) {
    for (Unit& unit : units) std::ranges::reverse(std::as_writable_bytes(std::span(&unit, 1)));
  }
  const auto& codec =
      std::use_facet<std::codecvt<Unit, char8_t, std::mbstate_t>>(std::locale::classic());
  std::u8string text(4 * units.size(), 0);
  const Unit* in = units.data();
  char8_t* out = text.data();
  std::mbstate_t state{};
  while (codec.out(state, in, units.data() + units.size(), in, out, text.data() + text.size(),
                   out) == std::codecvt_base::error) {
    out = std::ranges::copy(kReplacementCharacter, out).out;
    ++in;
  }
  bytes.erase(0, (in - units.data()) * sizeof(Unit));
  return {reinterpret_cast<const char*>(text.data()), reinterpret_cast<const char*>(out)};
}

}  // namespace

Decoder decoder_for(std::string_view start) {
  using namespace std::string_view_literals;
  if (start.starts_with("\xFF\xFE\0\0"sv)) return decode_units<char32_t, std::endian::little>;
  if (start.starts_with("\0\0\xFE\xFF"sv)) return decode_units<char32_t, std::endian::big>;
  if (start.starts_with("\xFF\xFE")) return decode_units<char16_t, std::endian::little>;
  if (start.starts_with("\xFE\xFF")) return decode_units<char16_t, std::endian::big>;
  return nullptr;
}

}  // namespace cuda_doctor::logs
