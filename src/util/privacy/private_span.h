#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace cuda_doctor {

inline constexpr std::string_view kRedacted = "<redacted>";

// Something in a text that must not be published. Both views point into that text.
struct PrivateSpan {
  // Whether the value is also to be removed where it stands without its name.
  enum class Reach {
    here,
    if_generated,
    everywhere,
    each_word,  // of a macro, which a compiler quotes token by token
  };

  std::string_view value;
  std::string_view whole;  // with what makes it recognisable: a name before it, an `@` after it
  Reach reach = Reach::if_generated;
};

// Spans may come in any order; those that overlap get one `stand_in`.
std::string with_spans_replaced(std::string_view text, std::vector<PrivateSpan> spans,
                                std::string_view stand_in);

// `part` of `text`, shortened where an end of it would split a secret or part a secret or a user's
// name from what shows it to be one. Whatever cuts text for a report cuts through this.
std::string_view safely_cut(std::string_view text, std::string_view part);

}  // namespace cuda_doctor
