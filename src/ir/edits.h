#pragma once

#include <map>
#include <string>
#include <string_view>

namespace cuda_doctor::ir {

// Changes to a text, each of a view into it. They must not overlap.
class Edits {
 public:
  void replace(std::string_view piece, std::string text) {
    edits_.insert({piece.data(), {piece.size(), std::move(text)}});
  }
  void insert_before(std::string_view piece, std::string text) {
    replace(piece.substr(0, 0), std::move(text));
  }
  void insert_after(std::string_view piece, std::string text) {
    replace(piece.substr(piece.size()), std::move(text));
  }

  std::string applied_to(std::string_view text) const {
    std::string result;
    for (const auto& [start, edit] : edits_) {
      if (start < text.data()) continue;
      result.append(text.data(), start).append(edit.second);
      text = {start + edit.first, text.end()};
    }
    return result.append(text);
  }

 private:
  std::multimap<const char*, std::pair<std::size_t, std::string>> edits_;
};

}  // namespace cuda_doctor::ir
