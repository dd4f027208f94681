; lockstep 1
; language: llvm
; Stores on two arms to a place that several trips share are made arm by arm, and not trip by trip.
; known: llvm:passes=[loop-vectorize]
; versions: 22
; fails: wrong-code
; blame: loop-vectorize
; run: @f(1), nothing else
@in = constant [8 x i64] [i64 0, i64 0, i64 -2, i64 0, i64 0, i64 0, i64 0, i64 0], align 16
@out = global [2 x i8] zeroinitializer, align 16

define void @f(i8 %x) {
entry:
  br label %loop

loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %quarter = sdiv i32 %i, 4
  %to = getelementptr i8, ptr @out, i32 %quarter
  %from = getelementptr i64, ptr @in, i32 %i
  %v = load i64, ptr %from, align 8
  %negative = icmp slt i64 %v, 0
  br i1 %negative, label %set, label %clear

set:
  store i8 %x, ptr %to, align 1
  br label %latch

clear:
  store i8 0, ptr %to, align 1
  br label %latch

latch:
  %next = add i32 %i, 1
  %done = icmp eq i32 %next, 8
  br i1 %done, label %exit, label %loop, !llvm.loop !0

exit:
  ret void
}

!0 = distinct !{!0, !1, !2}
!1 = !{!"llvm.loop.vectorize.enable", i1 true}
!2 = !{!"llvm.loop.vectorize.width", i32 4}
