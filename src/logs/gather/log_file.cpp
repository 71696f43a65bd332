#include "logs/gather/log_file.h"

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <memory>

#include "logs/gather/encodings.h"
#include "logs/gather/scan.h"
#include "util/error.h"

namespace cuda_doctor::logs {
namespace {

constexpr std::size_t kChunkBytes = 64 << 10;

class LogFile {
 public:
  explicit LogFile(const std::string& path)
      : name_(path == "-" ? "standard input" : path),
        file_(path == "-" ? stdin : std::fopen(path.c_str(), "rbe"), std::fclose) {
    if (!file_) fail();
    refill();
    refuse_other_formats();
    decoder_ = decoder_for(unread_);
  }

  std::size_t read(std::span<char> buffer) {
    for (bool more = true; decoder_ && text_.empty() && more;) {
      more = refill();
      text_ = decoder_(unread_);
    }
    std::string& ready = decoder_ ? text_ : unread_;
    if (ready.empty()) return read_bytes(buffer);
    const std::size_t count = ready.copy(buffer.data(), buffer.size());
    ready.erase(0, count);
    return count;
  }

 private:
  [[noreturn]] void fail() const { throw Error("cannot read {}: {}", name_, std::strerror(errno)); }

  std::size_t read_bytes(std::span<char> buffer) {
    const std::size_t count = std::fread(buffer.data(), 1, buffer.size(), file_.get());
    if (std::ferror(file_.get()) != 0) fail();
    return count;
  }

  bool refill() {
    const std::size_t kept = unread_.size();
    unread_.resize(kept + kChunkBytes);
    unread_.resize(kept + read_bytes(std::span(unread_).subspan(kept)));
    return unread_.size() > kept;
  }

  // Nothing would match in these, and that must not pass for a log without failures.
  void refuse_other_formats() const {
    using namespace std::string_view_literals;
    for (const auto magic :
         {"\x1F\x8B"sv, "PK\3\4"sv, "\x28\xB5\x2F\xFD"sv, "\3757zXZ"sv, "BZh9"sv}) {
      if (unread_.starts_with(magic)) throw Error("{} is compressed; unpack it first", name_);
    }
    if (unread_.starts_with("\177ELF")) {
      throw Error("{} is a binary, not a log; `cuda-doctor inspect` reads those", name_);
    }
  }

  std::string name_;
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_;
  Decoder decoder_ = nullptr;
  std::string unread_;  // bytes of the file
  std::string text_;    // the same after decoding
};

}  // namespace

Digest scan_file(const std::string& path) {
  LogFile file(path);
  return scan([&](std::span<char> buffer) { return file.read(buffer); });
}

}  // namespace cuda_doctor::logs
