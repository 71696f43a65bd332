#include "collect/log/excerpt.h"

#include <algorithm>
#include <cstring>

#include "util/json.h"
#include "util/text.h"

namespace cuda_doctor::logs {
namespace {

constexpr std::size_t kLongestQuote = 400;
constexpr char kEscape = '\x1b';

// The length of the terminal sequence at the start of `text`.
std::size_t escape_length(std::string_view text) {
  if (text.starts_with("\x1b]")) {
    const std::size_t end = text.find_first_of("\a\x1b", 2);
    if (end == std::string_view::npos) return 2;
    return text[end] == '\a' ? end + 1 : std::min(end + 2, text.size());
  }
  if (text.starts_with("\x1b(")) return std::min<std::size_t>(3, text.size());
  if (!text.starts_with("\x1b[")) return 1;
  std::size_t end = 2;
  while (end < text.size() && text[end] >= ' ' && text[end] < '@') ++end;
  return std::min(end + 1, text.size());
}

struct Replacement {
  char plain;  // 0: nothing
  std::size_t length;
};

// The plain form of the character at the start of `text`, which is not a letter or digit of ASCII.
Replacement plain_form(std::string_view text) {
  const char first = text[0];
  if (first == kEscape) return {0, escape_length(text)};
  if (first == '\'' || first == '`') return {'"', 1};
  if (first == '\t') return {' ', 1};
  if (static_cast<unsigned char>(first) < ' ') return {0, 1};
  if (first != '\xC2' && first != '\xE2' && first != '\xEF') return {first, 1};
  for (const std::string_view quote :
       {"‘", "’", "“", "”", "„", "‚", "«\u00A0", "« ", "\u00A0»", "«", "»"}) {
    if (text.starts_with(quote)) return {'"', quote.size()};
  }
  if (text.starts_with("\u00A0")) return {' ', 2};
  if (text.starts_with("：")) return {':', 3};
  if (text.starts_with("\uFEFF")) return {0, 3};
  return {first, 1};
}

std::string plain_text(std::string_view raw) {
  std::string text(raw.size(), '\0');
  char* out = text.data();
  char last = 0;
  for (std::size_t i = 0; i < raw.size();) {
    const auto byte = static_cast<unsigned char>(raw[i]);
    const bool ordinary = byte >= ' ' && byte < 0x7F && byte != '\'' && byte != '`';
    const Replacement next = ordinary ? Replacement{raw[i], 1} : plain_form(raw.substr(i));
    i += next.length;
    if (next.plain == 0 || (next.plain == ' ' && last == ' ')) continue;
    *out++ = last = next.plain;
  }
  text.resize(out - text.data());
  return text;
}

const char* find_last(std::string_view text, char wanted) {
  return static_cast<const char*>(memrchr(text.data(), wanted, text.size()));
}

std::string_view last_line_of(std::string_view text) {
  text.remove_prefix(text.size() - std::min(text.size(), kLongestLine / 2));
  for (const char end : {'\n', '\r'}) {
    if (const char* found = find_last(text, end)) text.remove_prefix(found + 1 - text.data());
  }
  return text;
}

std::string_view first_line_of(std::string_view text, std::size_t limit) {
  text = text.substr(0, limit);
  text = text.substr(0, text.find('\n'));
  return text.substr(0, text.find('\r'));
}

}  // namespace

Line read_line(std::string_view raw) {
  static const RE2& prefix = compiled(catalog().prefix);
  const std::string text = plain_text(raw);
  re2::StringPiece rest(text);
  RE2::Consume(&rest, prefix);
  const std::string_view message(rest.data(), rest.size());
  return {raw, std::string(trim(message)), text.starts_with(' '), text.ends_with(' ')};
}

std::string harmless(std::string_view raw) {
  static const RE2 unprintable(R"([\x00-\x1F\x7F-\x9F\x{202A}-\x{202E}\x{2066}-\x{2069}\x{FEFF}])");
  std::string text;
  for (std::size_t i = 0; i < raw.size();) {
    if (raw[i] != kEscape) text += raw[i] == '\t' ? ' ' : raw[i];
    i += raw[i] == kEscape ? escape_length(raw.substr(i)) : 1;
  }
  text = Json::parse(dump_json(text)).get<std::string>();
  RE2::GlobalReplace(&text, unprintable, "");
  return text;
}

std::string_view line_around(std::string_view text, std::size_t at) {
  const std::string_view start = last_line_of(text.substr(0, at));
  return first_line_of(text.substr(at - start.size()), kLongestLine);
}

std::int64_t count_line_feeds(std::string_view text) {
  constexpr std::size_t kRun = 128;  // a fixed length lets the compiler use vector instructions
  std::int64_t count = 0;
  for (; text.size() >= kRun; text.remove_prefix(kRun)) {
    unsigned char in_run = 0;
    for (std::size_t i = 0; i < kRun; ++i) in_run += text[i] == '\n' ? 1 : 0;
    count += in_run;
  }
  return count + std::ranges::count(text, '\n');
}

Excerpt::Excerpt(std::string_view text, std::string_view line, std::int64_t number)
    : earlier_(text.data(), line.data()),
      later_(line.data() + line.size(), text.data() + text.size()),
      number_(number),
      line_(read_line(line)) {}

const Line* Excerpt::at(int offset) {
  if (offset == 0) return &line_;
  const bool forward = offset > 0;
  std::deque<Line>& lines = forward ? after_ : before_;
  std::string_view& unread = forward ? later_ : earlier_;
  const auto distance = static_cast<std::size_t>(std::abs(offset));
  while (lines.size() < distance && !unread.empty()) {
    const auto raw = forward ? first_line_of(unread, kLongestLine) : last_line_of(unread);
    const std::size_t used = std::max<std::size_t>(raw.size(), 1);
    forward ? unread.remove_prefix(used) : unread.remove_suffix(used);
    if (raw.empty()) continue;
    if (Line line = read_line(raw); !line.text.empty()) lines.push_back(std::move(line));
  }
  return lines.size() < distance ? nullptr : &lines[distance - 1];
}

std::string Excerpt::joined(int first, int last, char separator) {
  const int step = first <= last ? 1 : -1;
  std::string text;
  for (int offset = first; offset != last + step; offset += step) {
    if (const Line* line = at(offset)) text.append(line->text).push_back(separator);
  }
  return text;
}

std::int64_t Excerpt::number_of(int offset) {
  const char* const here = line_.raw.data();
  const char* const there = at(offset)->raw.data();
  return offset < 0 ? number_ - count_line_feeds({there, here})
                    : number_ + count_line_feeds({here, there});
}

QuotedLine Excerpt::quote(int offset) {
  return {number_of(offset), abbreviate(trim(harmless(at(offset)->raw)), kLongestQuote)};
}

bool Excerpt::blank_line_after(int offset) {
  return !at(offset + 1) || number_of(offset + 1) > number_of(offset) + 1;
}

}  // namespace cuda_doctor::logs
