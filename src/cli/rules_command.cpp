#include <fmt/format.h>

#include <algorithm>
#include <memory>

#include "cli/commands.h"
#include "cli/output.h"
#include "finding/rule_pages.h"

namespace cuda_doctor {
namespace {

std::string list_of_rules() {
  std::size_t width = 0;
  for (const RulePage& page : rule_pages()) width = std::max(width, page.id.text().size());
  std::string text;
  for (const RulePage& page : rule_pages()) {
    text += fmt::format("{:<{}}  {}\n", page.id, width, page.title);
  }
  return text;
}

}  // namespace

CommandRunner define_rules(CLI::App& command) {
  const auto id = std::make_shared<std::string>();
  command.add_option("id", *id, "The rule whose page to show")->type_name("ID");
  return [id] {
    write_standard_output(id->empty() ? list_of_rules() : std::string(rule_page(*id).markdown));
    return 0;
  };
}

}  // namespace cuda_doctor
