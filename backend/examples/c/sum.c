/* Compiles a loop that adds up an array. Build it with:
 *
 *   cc -std=c99 sum.c $(pkg-config --cflags --libs lockstep)
 */
#include <lockstep/c.h>

#include <stdio.h>

static void buildSum(ls_module *module) {
  const ls_type params[] = {LS_PTR, LS_I64};
  const ls_signature signature = ls_add_simple_signature(module, LS_I64, params, 2);
  ls_builder *b = ls_build(module, ls_add_function(module, "sum", signature, 0), NULL);

  const ls_variable index = ls_create_variable(b, LS_I64);
  const ls_variable total = ls_create_variable(b, LS_I64);
  const ls_block test = ls_create_block(b, "test");
  const ls_block body = ls_create_block(b, "body");
  const ls_block done = ls_create_block(b, "done");
  ls_Br(b, test);

  ls_set_block(b, test);
  ls_CondBr(b, ls_ICmp(b, LS_SLT, ls_get(b, index), ls_argument(b, 1)), body, done);

  ls_set_block(b, body);
  const ls_value place = ls_PtrAdd(b, ls_argument(b, 0), ls_get(b, index), sizeof(int64_t));
  ls_set(b, total, ls_Add(b, ls_get(b, total), ls_Load(b, LS_I64, place)));
  ls_set(b, index, ls_Add(b, ls_get(b, index), ls_integer(b, LS_I64, 1)));
  ls_Br(b, test);

  ls_set_block(b, done);
  const ls_value result = ls_get(b, total);
  ls_Ret(b, &result, 1);
  ls_finish(b, NULL);
}

int main(void) {
  ls_module *module = ls_module_create();
  buildSum(module);

  ls_error error;
  ls_code *code = ls_compile(module, NULL, &error);
  if (code == NULL) {
    fprintf(stderr, "%s\n", error.message);
    return 1;
  }
  typedef int64_t Sum(const int64_t *, int64_t);
  const int64_t numbers[] = {1, 20, 300};
  printf("%lld\n", (long long)((Sum *)ls_code_function(code, "sum"))(numbers, 3));
  ls_code_free(code);
  return 0;
}
