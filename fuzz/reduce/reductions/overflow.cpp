#include "backend/ir/related_ops.h"
#include "fuzz/reduce/reductions.h"
#include "fuzz/reduce/search.h"

#include <vector>

namespace lockstep::fuzz {

void dropOverflowResults(Search &search) {
  const auto list = [&] {
    return sitesWhere(search.module(), [](const ir::Body &body, Site site) {
      return ir::shapeOf(body.op(site.value)) == ir::Shape::Overflow &&
             generators::countUses(body)[body.second(site.value).index] == 0;
    });
  };
  oneByOne(search, list, [](oracle::Case &candidate, Site site) {
    ir::Body &body = candidate.module.body(site.function);
    std::vector<Value> replacements(body.valueCount());
    replacements[site.value.index] =
        body.create(ir::arithmeticOf(body.op(site.value)).plain, {body.type(site.value)},
                    body.operands(site.value));
    body.insertBefore(site.value, replacements[site.value.index]);
    body.remove(site.value);
    body.replaceUses(replacements);
  });
}

} // namespace lockstep::fuzz
