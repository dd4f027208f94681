; Forms that LLVM's tests have, and that it compiles rightly.
%unknown = type opaque
@g = external global i64

define i32 @for_another_cpu(i32 %x) "target-cpu"="cortex-a53" {
  %r = mul i32 %x, 3
  ret i32 %r
}

define void @result_of_unknown_size(ptr sret(%unknown) %result) {
  ret void
}

define void @hands_out_an_invariant(ptr %out) {
  %slot = alloca i32
  %mark = call ptr @llvm.invariant.start.p0(i64 4, ptr %slot)
  store ptr %mark, ptr %out
  ret void
}

define <1 x i64> @cancels_addresses(<1 x i64> %x, <1 x i64> %y) {
  %a = add <1 x i64> %x, <i64 add (i64 ptrtoint (ptr @g to i64), i64 8)>
  %b = add <1 x i64> %y, <i64 add (i64 ptrtoint (ptr @g to i64), i64 1)>
  %r = sub <1 x i64> %a, %b
  ret <1 x i64> %r
}

define i32 @has_a_location_for_a_loop(i32 %n) !dbg !3 {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %next = add i32 %i, 1
  call void @use(i32 %i), !dbg !5
  %more = icmp slt i32 %next, %n
  br i1 %more, label %loop, label %exit, !llvm.loop !5
exit:
  ret i32 %i
}

declare void @use(i32)

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "oddities.c", directory: "")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "f", file: !1, type: !4, spFlags: DISPFlagDefinition, unit: !0)
!4 = !DISubroutineType(types: !{})
!5 = !DILocation(line: 1, scope: !3)
