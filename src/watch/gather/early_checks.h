#pragma once

#include <mutex>

#include "finding/findings.h"
#include "project/gather/scanner.h"
#include "watch/gather/ledger.h"
#include "watch/gather/recorder.h"
#include "watch/request.h"

namespace cuda_doctor::watch {

// Takes the facts of each command while the build holds it, when its files are sure to be there.
class EarlyChecks {
 public:
  EarlyChecks(const BuildRequest& request, const CheckContext& context, Ledger& ledger,
              ProjectScanner& scanner);

  // Safe from any thread. Throws nothing.
  void take(EndedCommand command);

  // The rest is for after the build.

  // Gives the scanner what an earlier run found in a unit, if the cache still has it.
  void recall(const Compile& compile);
  Findings inspection_of(const Product& program);

  std::int64_t started() const { return started_; }
  bool has_compiled() const { return has_compiled_; }
  const std::vector<DatabaseEntry>& failed_compiles() const { return failed_; }
  const std::vector<NotChecked>& gaps() const { return gaps_; }

 private:
  bool may_vanish(const CompileCommand& command, const UnitScan& scan) const;
  std::string name_for_facts();
  std::optional<Json> remembered(const std::string& facts,
                                 const std::function<std::optional<Json>()>& make) const;
  void scan(Compile& compile, const FrontEndOutput* built);
  void try_fixes(const WholeBuild& part);
  void add(Product product, const FrontEndOutput* built);

  const BuildRequest& request_;
  const CheckContext& context_;
  const std::int64_t started_ = FileStates::now();
  std::atomic<int> names_given_ = 0;
  std::atomic<bool> has_compiled_ = false;

  std::mutex mutex_;  // for all below
  Ledger& ledger_;
  ProjectScanner& scanner_;
  std::map<CompileCommand, bool> vanishing_;  // whether each has a fault to try fixes for
  int parts_tried_ = 0;
  std::map<std::string, Json> inspections_;
  std::vector<DatabaseEntry> failed_;
  std::vector<NotChecked> gaps_;
};

}  // namespace cuda_doctor::watch
