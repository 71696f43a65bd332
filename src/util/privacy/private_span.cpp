#include "util/privacy/private_span.h"

#include <algorithm>

#include "util/privacy/home_folders.h"
#include "util/privacy/secrets.h"

namespace cuda_doctor {
namespace {

std::string_view text_around(std::string_view text, const char* position) {
  const auto at = static_cast<std::size_t>(position - text.data());
  const std::size_t before = std::min(at, kLongestSecret);
  return text.substr(at - before, before + kLongestSecret);
}

}  // namespace

std::string with_spans_replaced(std::string_view text, std::vector<PrivateSpan> spans,
                                std::string_view stand_in) {
  std::ranges::sort(spans, {}, [](const PrivateSpan& span) { return span.value.begin(); });
  std::string result;
  const char* copied = text.begin();
  for (const PrivateSpan& span : spans) {
    if (span.value.begin() >= copied) result.append(copied, span.value.begin()).append(stand_in);
    copied = std::max(copied, span.value.end());
  }
  return result.append(copied, text.end());
}

std::string_view safely_cut(std::string_view text, std::string_view part) {
  const char* first = part.begin();
  const char* last = part.end();
  if (first != text.begin()) {
    std::vector<PrivateSpan> spans = find_secrets(text_around(text, first));
    std::ranges::copy(find_home_owners(text_around(text, first)), std::back_inserter(spans));
    std::ranges::sort(spans, {}, [](const PrivateSpan& span) { return span.whole.begin(); });
    for (const PrivateSpan& span : spans) {
      if (span.whole.begin() < first) first = std::max(first, span.value.end());
    }
  }
  if (last != text.end()) {
    std::vector<PrivateSpan> spans = find_secrets(text_around(text, last));
    std::ranges::sort(spans, std::greater(),
                      [](const PrivateSpan& span) { return span.whole.end(); });
    for (const PrivateSpan& span : spans) {
      if (last < span.whole.end()) last = std::min(last, span.value.begin());
    }
  }
  return first < last ? std::string_view(first, last) : part.substr(0, 0);
}

}  // namespace cuda_doctor
