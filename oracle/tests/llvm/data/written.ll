; What a retelling would lose.
; run: @f(@g, 2.0)

%S = type { i32, [4 x float] }
@g = global %S zeroinitializer

declare void @use(i32)
declare void @llvm.assume(i1)

define float @f(ptr noalias noundef %p, float %x) #0 {
  %q = getelementptr inbounds %S, ptr %p, i64 0, i32 1, i64 2
  %v = load float, ptr %q, !noundef !0
  %c = fcmp ogt float %x, 0.0
  call void @llvm.assume(i1 %c)
  %r = fadd nnan ninf float %v, %x
  call void @use(i32 4)
  ret float %r
}

define i32 @main() noinline optnone {
  ret i32 0
}

attributes #0 = { optsize "target-cpu"="x86-64" "target-features"="+sse3" }
!0 = !{}
