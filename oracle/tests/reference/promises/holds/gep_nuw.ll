; run: @f(@g+4, 100) == @g+104
@g = global [4 x i32] [i32 1, i32 2, i32 3, i32 4], align 16

define ptr @f(ptr %p, i64 %i) {
  %r = getelementptr nuw i8, ptr %p, i64 %i
  ret ptr %r
}
