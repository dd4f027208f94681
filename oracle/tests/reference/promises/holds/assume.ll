; run: @f(1) == 7
define i8 @f(i1 %c) {
  call void @llvm.assume(i1 %c)
  ret i8 7
}
