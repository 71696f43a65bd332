#pragma once

#include <fmt/format.h>

#include <string>
#include <string_view>

namespace cuda_doctor {

// Keeps the start of the output, where the first error is, and its end, where a crash is.
class BoundedOutput {
 public:
  explicit BoundedOutput(std::size_t kept = 1 << 20) : kept_(kept) {}

  void append(std::string_view bytes) {
    const std::size_t room = std::min(kept_ - head_.size(), bytes.size());
    head_.append(bytes.substr(0, room));
    tail_.append(bytes.substr(room));
    if (tail_.size() > 2 * kept_) {
      left_out_ += tail_.size() - kept_;
      tail_.erase(0, tail_.size() - kept_);
    }
  }

  std::string text() const {
    if (left_out_ == 0) return head_ + tail_;
    return fmt::format("{}\n[{} bytes left out]\n{}", head_, left_out_, tail_);
  }

 private:
  std::size_t kept_;  // at each end
  std::string head_;
  std::string tail_;
  std::size_t left_out_ = 0;
};

}  // namespace cuda_doctor
