#include "catalog/rule_pages.h"

#include <algorithm>

#include "util/embedded.h"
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
  constexpr std::string_view kFolder = "rules/";
  std::vector<RulePage> pages;
  for (const auto& [path, content] : catalog_files()) {
    if (!path.starts_with(kFolder) || !path.ends_with(".md")) continue;
    std::string_view rest = content.substr(std::string_view("# ").size());
    const std::string_view title = take_paragraph(rest);
    const std::string_view id = path.substr(kFolder.size(), path.rfind('.') - kFolder.size());
    pages.push_back({id, title, take_paragraph(rest), content});
  }
  std::ranges::sort(pages, {}, &RulePage::id);
  return pages;
}

}  // namespace

const std::vector<RulePage>& rule_pages() {
  static const std::vector<RulePage> pages = load_rule_pages();
  return pages;
}

const RulePage* find_rule_page(std::string_view id) {
  const auto page = std::ranges::find(rule_pages(), id, &RulePage::id);
  return page == rule_pages().end() ? nullptr : &*page;
}

const RulePage& rule_page(std::string_view id) {
  if (const RulePage* page = find_rule_page(id)) return *page;
  std::vector<std::string> ids;
  for (const RulePage& page : rule_pages()) ids.emplace_back(page.id);
  if (const auto meant = closest_word(id, ids)) {
    throw Error("unknown rule \"{}\"; did you mean \"{}\"?", id, *meant);
  }
  throw Error("unknown rule \"{}\"; `cuda-doctor rules` lists them", id);
}

}  // namespace cuda_doctor
