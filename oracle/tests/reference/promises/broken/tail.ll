; rejected: tail call
; promise: tail
; run: @f(1)
@g = global i8 0

define i8 @f(i1 %c) {
  %own = alloca i8
  %p = select i1 %c, ptr %own, ptr @g
  tail call void @llvm.memset.p0.i64(ptr %p, i8 1, i64 1, i1 false)
  ret i8 7
}
