#include "logs/gather/scan.h"

#include <algorithm>
#include <cstring>

#include "logs/gather/digest_builder.h"
#include "logs/gather/line_index.h"
#include "logs/gather/line_shapes.h"
#include "logs/gather/recognise.h"
#include "logs/gather/word_finder.h"

namespace cuda_doctor::logs {
namespace {

constexpr std::size_t kBufferBytes = 512 << 10;
constexpr std::size_t kMarginBytes = 32 << 10;  // of text at hand on either side of a line
// After `CMake Error at ...:` the message is read whatever its words.
constexpr int kLinesAfterHeadline = 6;
// A server's log may report failures on every page, and must not take ten times as long for that.
// Reading a line's neighbours costs a hundred times as much as recalling its shape.
constexpr int kCloseLooks = 10000;
constexpr std::size_t kBytesOfOneLook = 2048;
constexpr int kLooksAtOneShape = 50;
// Looking for secrets is slow, so later on it is done only around the lines that may be quoted.
constexpr std::size_t kBytesReadForSecrets = 4 << 20;

using Outcome = ShapeMemory::Outcome;

// They show nothing in a terminal, and would hide every word of UTF-16 that has no byte-order mark,
// as PowerShell's `>>` adds it to any file. Returns how many bytes are left.
std::size_t drop_zero_bytes(std::span<char> bytes) {
  if (std::memchr(bytes.data(), 0, bytes.size()) == nullptr) return bytes.size();
  return std::remove(bytes.begin(), bytes.end(), '\0') - bytes.begin();
}

class Scanner {
 public:
  // Looks at the lines in [from, to) of `text`, and returns where to go on: `to` or a little later.
  std::size_t search(std::string_view text, std::size_t from, std::size_t to) {
    if (from == 0) builder_.keep_opening(text.substr(0, kMarginBytes));
    const std::size_t events_before = builder_.event_count();
    std::size_t counted = from;
    std::size_t at = from;
    while (at < to && !builder_.is_full() && (at = next_line(text, at, to)) < to) {
      const std::string_view line = line_around(text, at);
      line_feeds_ += count_line_feeds(text.substr(counted, at - counted));
      examine(text, line);
      counted = std::max(at, end_of_examined(text, line, to));  // with no line feed on the way
      at = std::max(at + 1, counted);
    }
    const std::size_t end = std::max(at, to);
    line_feeds_ += count_line_feeds(text.substr(counted, end - counted));
    searched_bytes_ += end - from;
    if (searched_bytes_ <= kBytesReadForSecrets || builder_.event_count() > events_before) {
      builder_.learn_secrets(text);
    }
    return end;
  }

  Digest finish(std::string_view last_text) { return builder_.finish(last_text, line_feeds_); }

 private:
  std::size_t next_line(std::string_view text, std::size_t from, std::size_t to) {
    static const WordFinder words(catalog().words);
    if (lines_to_follow_ == 0) return words.find(text, from, to);
    --lines_to_follow_;
    return std::min(text.find_first_not_of("\r\n", from), to);
  }

  bool is_hurried() const { return effort_ > kCloseLooks; }

  // The pieces of a long line overlap, so that no message is seen only in part.
  std::size_t end_of_examined(std::string_view text, std::string_view line, std::size_t to) const {
    const auto start = static_cast<std::size_t>(line.data() - text.data());
    if (line.size() < kLongestLine) return start + line.size();
    if (!is_hurried()) return start + kLongestLine * 3 / 4;
    return start + first_line_of(text.substr(start), to - start).size();
  }

  void examine(std::string_view text, std::string_view line) {
    ShapeMemory::Entry& shape = shapes_[shape_of(line)];
    if (shape.outcome == Outcome::failure) builder_.count_failure(line_feeds_ + 1);
    if (shape.outcome != Outcome::open) return;
    Excerpt excerpt(text, line, line_feeds_ + 1);
    const LineKind kind = kind_of(*excerpt.at(0));
    if ((is_hurried() && is_warning(kind)) || is_noise(excerpt.at(0)->text, kind)) {
      effort_ += kind == LineKind::notice ? 1 : 0;
      shape.outcome = Outcome::harmless;
      return;
    }
    const auto message = recognise(excerpt, kind, is_hurried());
    effort_ += 1 + static_cast<std::int64_t>(excerpt.bytes_read() / kBytesOfOneLook);
    if (message && builder_.record(*message, excerpt) && excerpt.at(0)->text.ends_with(':')) {
      lines_to_follow_ = kLinesAfterHeadline;
    }
    if (message && message->is_error()) return;
    const bool depends_on_context = message && (message->signature || is_build_error(kind));
    if (!is_hurried() && (depends_on_context || ++shape.looks < kLooksAtOneShape)) return;
    const bool fails = message && !message->is_aside();
    shape.outcome = fails ? Outcome::failure : Outcome::harmless;
  }

  DigestBuilder builder_;
  ShapeMemory shapes_;
  std::int64_t line_feeds_ = 0;
  std::int64_t effort_ = 0;  // in close looks
  int lines_to_follow_ = 0;
  std::size_t searched_bytes_ = 0;
};

}  // namespace

Digest scan(const ReadText& read) {
  Scanner scanner;
  std::vector<char> buffer(kBufferBytes);
  std::size_t size = 0;
  std::size_t from = 0;
  while (const std::size_t count = read(std::span(buffer).subspan(size))) {
    size += drop_zero_bytes(std::span(buffer).subspan(size, count));
    if (size < buffer.size()) continue;
    from = scanner.search({buffer.data(), size}, from, size - kMarginBytes);
    // An even number of bytes goes, because the word finder looks at even positions only.
    const std::size_t dropped = size - 2 * kMarginBytes;
    std::memmove(buffer.data(), buffer.data() + dropped, size - dropped);
    size -= dropped;
    from -= dropped;
  }
  scanner.search({buffer.data(), size}, from, size);
  return scanner.finish({buffer.data(), size});
}

Digest scan(std::string_view text) {
  return scan([&](std::span<char> buffer) {
    const std::size_t count = text.copy(buffer.data(), buffer.size());
    text.remove_prefix(count);
    return count;
  });
}

}  // namespace cuda_doctor::logs
