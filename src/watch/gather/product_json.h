#pragma once

#include "util/json.h"
#include "watch/product.h"

namespace cuda_doctor::watch {

// For the cache.
void to_json(Json& json, const Product& product);
void from_json(const Json& json, Product& product);

}  // namespace cuda_doctor::watch
