; run: @f()
@g = global [4 x i32] [i32 1, i32 2, i32 3, i32 4], align 16

define void @f() {
  br label %loop
loop:
  %i = phi i64 [0, %0], [%next, %loop]
  call void @llvm.experimental.noalias.scope.decl(metadata !2)
  %next = add i64 %i, 1
  %from = getelementptr i32, ptr @g, i64 %i
  %to = getelementptr i32, ptr @g, i64 %next
  %v = load i32, ptr %from, !alias.scope !2
  store i32 %v, ptr %to, !noalias !2
  %more = icmp ult i64 %next, 3
  br i1 %more, label %loop, label %done
done:
  ret void
}

!0 = distinct !{!0}
!1 = distinct !{!1, !0}
!2 = !{!1}
