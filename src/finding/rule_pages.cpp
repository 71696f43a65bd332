#include "finding/rule_pages.h"

#include <algorithm>

#include "util/error.h"
#include "util/text.h"

namespace cuda_doctor {
namespace {

std::string_view take_paragraph(std::string_view& text) {
  const std::string_view paragraph = text.substr(0, text.find("\n\n"));
  text = trim(text.substr(paragraph.size()));
  return paragraph;
}

std::vector<RulePage> load_rule_pages() {
  std::vector<RulePage> pages;
  for (const EmbeddedFile& file : rule_page_files()) pages.push_back(RulePage::parse(file));
  std::ranges::sort(pages, {}, &RulePage::id);
  return pages;
}

}  // namespace

RulePage RulePage::parse(const EmbeddedFile& file) {
  std::string_view rest = file.content.substr(std::string_view("# ").size());
  const std::string_view title = take_paragraph(rest);
  return {RuleId(file.path.substr(0, file.path.rfind('.'))), title, take_paragraph(rest),
          file.content};
}

const std::vector<RulePage>& rule_pages() {
  static const std::vector<RulePage> pages = load_rule_pages();
  return pages;
}

const RulePage* find_rule_page(std::string_view id) {
  const auto page =
      std::ranges::find(rule_pages(), id, [](const RulePage& each) { return each.id.text(); });
  return page == rule_pages().end() ? nullptr : &*page;
}

const RulePage& rule_page(std::string_view id) {
  if (const RulePage* page = find_rule_page(id)) return *page;
  std::vector<std::string> ids;
  for (const RulePage& page : rule_pages()) ids.emplace_back(page.id.text());
  if (const auto meant = closest_word(id, ids)) {
    throw Error("unknown rule \"{}\"; did you mean \"{}\"?", id, *meant);
  }
  throw Error("unknown rule \"{}\"; `cuda-doctor rules` lists them", id);
}

}  // namespace cuda_doctor
