#pragma once

#include "compile/unit_scan.h"

// For the cache, and for the facts that shards of a project check pass to `report`. Saved reports
// hold these, so a field may be added but not renamed.

namespace cuda_doctor {

void to_json(Json& json, const Member& member);
void from_json(const Json& json, Member& member);
void to_json(Json& json, const Layout& layout);
void from_json(const Json& json, Layout& layout);
void to_json(Json& json, const CrossingType& type);
void from_json(const Json& json, CrossingType& type);
void to_json(Json& json, const HostRecord& record);
void from_json(const Json& json, HostRecord& record);
void to_json(Json& json, const ExportedFunction& function);
void from_json(const Json& json, ExportedFunction& function);
void to_json(Json& json, const HostFacts& facts);
void from_json(const Json& json, HostFacts& facts);
void to_json(Json& json, const CompileCommand& command);
void from_json(const Json& json, CompileCommand& command);
void to_json(Json& json, const UnitScan& scan);
void from_json(const Json& json, UnitScan& scan);

}  // namespace cuda_doctor
