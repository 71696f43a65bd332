#include "util/privacy/home_folders.h"

#include <fmt/format.h>

#include "util/matches.h"

namespace cuda_doctor {

std::vector<PrivateSpan> find_home_owners(std::string_view text) {
  constexpr std::string_view kName = R"(([\w.@\x80-\xff-]*[\w\x80-\xff]))";
  // Large sites put a level in between: /global/homes/m/NAME, /home1/01234/NAME.
  constexpr std::string_view kLevels =
      R"((?:/(?:[a-z]|\d+|sd|gpfs\d*|[a-z]?users|homes?|staff|students?|faculty))*/)";
  static const RE2 kHome(fmt::format(R"((?:/home|/Users|^home){0}{1}|(?i::\\+Users\\+)(\w+ \w+)\\|)"
                                     R"((?i::\\+Users\\+){1}|(?:^|[\s"'=:])~([a-z][\w.-]*)/)",
                                     kLevels, kName),
                         RE2::Latin1);
  // A project may have folders of these names too, so they count only near the root.
  static const RE2 kOnCluster(
      fmt::format(R"((?:^|[^\w./~>-]|file://|\.dir)(?:-[A-Za-z]+)?(?:/[\w.-]+){{0,3}}?)"
                  R"(/(?:\w*homes?(?:_?\d+|dirs?)?|users?\d*|people|u\d*|\w*scratch\d*|nobackup))"
                  R"({}{})",
                  kLevels, kName),
      RE2::Latin1);
  static const RE2 kNobodys(R"(^\W*(?:-[A-Za-z]+)?/(?:usr|opt|tmp|proc|sys|run)/|)"
                            R"(\.(?:cuh?|[ch](?:pp|xx|c)?|o|so|py|txt|log|json)$)",
                            RE2::Latin1);
  std::vector<PrivateSpan> spans;
  for_each_match(text, kHome, [&](std::string_view whole, std::string_view name) {
    spans.push_back({name, whole});
  });
  for_each_match(text, kOnCluster, [&](std::string_view whole, std::string_view name) {
    if (!RE2::PartialMatch(whole, kNobodys)) spans.push_back({name, whole});
  });
  return spans;
}

}  // namespace cuda_doctor
