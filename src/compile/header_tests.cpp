#include "compile/header_tests.h"

#include <re2/re2.h>

#include <mutex>
#include <unordered_map>

#include "util/files.h"
#include "util/text.h"

namespace cuda_doctor {

HeaderTests header_tests_in(std::string_view source) {
  // Libraries wrap the test in macros of a like name, whose uses are found as its own are.
  static const RE2 kTest(
      R"(((?i:has_include)\w*|__has_embed)\s*\(\s*(?:[<"]([^>"\n]+))?|(#[ \t]*embed)[ \t]*[<"\w])",
      RE2::Latin1);
  static const RE2 kNoTest(R"(^\s*(\*|/\*)|//|^\s*#\s*define\s+\w*((?i:has_include)\w*\(|$))",
                           RE2::Latin1);
  HeaderTests tests;
  re2::StringPiece rest(source.data(), source.size());
  for (re2::StringPiece test, name, embed;
       RE2::FindAndConsume(&rest, kTest, &test, &name, &embed);) {
    if (!name.empty()) {
      tests.names.emplace_back(name.data(), name.size());
      continue;
    }
    const std::size_t at = (embed.empty() ? test : embed).data() - source.data();
    const std::size_t start = source.rfind('\n', at) + 1;
    if (!RE2::PartialMatch({source.data() + start, at - start}, kNoTest))
      tests.are_all_named = false;
  }
  return tests;
}

const HeaderTests& header_tests_in_file(const std::string& file) {
  static std::mutex mutex;
  static std::unordered_map<std::string, HeaderTests> known;
  const std::lock_guard lock(mutex);
  const auto [tests, is_new] = known.try_emplace(file);
  if (is_new && fs::is_regular_file(file)) tests->second = header_tests_in(read_file(file));
  return tests->second;
}

}  // namespace cuda_doctor
