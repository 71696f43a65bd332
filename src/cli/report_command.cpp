#include <memory>

#include "cli/commands.h"
#include "cli/output.h"
#include "project/run.h"
#include "report/anchors.h"
#include "report/diff.h"
#include "report/json_format.h"
#include "report/merge.h"
#include "util/error.h"

namespace cuda_doctor {
namespace {

struct ReportOptions {
  std::vector<std::string> files;
  bool diff = false;
  OutputOptions output;
};

int run_report(ReportOptions& options) {
  const std::vector<std::string>& files = options.files;
  if (options.diff && files.size() != 2) {
    throw Error("--diff takes two reports: where it works, then where it does not");
  }
  prepare_output(options.output);
  std::vector<Report> reports;
  for (const std::string& file : files) anchor_findings(reports.emplace_back(load_report(file)));
  if (options.diff) {
    // A saved report is redacted, so an unredacted one would differ from it in every home folder.
    if (options.output.render.redact) {
      for (Report& report : reports) report = redacted(report, *options.output.render.redact);
    }
    return deliver(diff_reports(reports[0], reports[1], files[0], files[1]), options.output);
  }
  const std::vector<Report> parts = distinct_reports(std::move(reports));
  Report merged = merge_reports(parts);
  judge_shards_together(parts, merged);
  return deliver(std::move(merged), options.output);
}

}  // namespace

CommandRunner define_report(CLI::App& command) {
  const auto options = std::make_shared<ReportOptions>();
  command.add_option("reports", options->files, "Reports saved as JSON; - for standard input")
      ->required()
      ->type_name("REPORT.json");
  command.add_flag("--diff", options->diff, "Show what differs between two reports");
  add_output_options(command, options->output);
  return [options] { return run_report(*options); };
}

}  // namespace cuda_doctor
