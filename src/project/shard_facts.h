#pragma once

#include <vector>

#include "project/project.h"
#include "project/shard_split.h"
#include "report/report.h"

// What `report` needs of a shard's files to judge the project as a whole. Redaction leaves these
// facts alone, so they are written without paths, secrets and free text.
namespace cuda_doctor {

// `secrets` are those of all the project's commands.
Shard make_shard(const Project& project, const ShardSplit& split, const KnownSecrets& secrets);

// The units of all shards, ordered by file. Throws if the facts are damaged.
Project project_of_shards(const std::vector<Report>& shards);

}  // namespace cuda_doctor
