;; The driver, whose protocol is in docs/engine-files.md, and the host functions. Each paragraph is
;; one definition, and uses only those above it. Functions that a case calls take 64-bit pointers.

(func $wasi.read (import "wasi_snapshot_preview1" "fd_read") (param i32 i32 i32 i32) (result i32))

(func $wasi.write (import "wasi_snapshot_preview1" "fd_write") (param i32 i32 i32 i32) (result i32))

(func $wasi.exit (import "wasi_snapshot_preview1" "proc_exit") (param i32))

;; An address, a size, and how much of that was moved.
(global $area.request i32 (i32.const 0x10000))

(global $area.free_lists i32 (i32.const 0x10100))

(global $area.input i32 (i32.const 0x20000))

(global $area.output i32 (i32.const 0x30000))

(global $area.buffer_size i32 (i32.const 0x10000))

(global $area.arguments i32 (i32.const 0x80000))

(global $area.results i32 (i32.const 0x100000))

;; The address and the size of each watched global.
(global $area.watched i32 (i32.const 0x180000))

;; Their first contents, one after another.
(global $area.initial i32 (i32.const 0x200000))

(global $input.size (mut i32) (i32.const 0))

(global $input.taken (mut i32) (i32.const 0))

(global $output.size (mut i32) (i32.const 0))

(global $watched.count (mut i32) (i32.const 0))

(global $watched.size (mut i32) (i32.const 0))

;; Reads standard input or writes standard output, and gives the count, or 0.
(func $io.move (param $descriptor i32) (param $start i32) (param $size i32) (result i32)
  (local $moved i32)
  (local.set $moved (i32.add (global.get $area.request) (i32.const 8)))
  (i32.store (global.get $area.request) (local.get $start))
  (i32.store offset=4 (global.get $area.request) (local.get $size))
  (i32.store (local.get $moved) (i32.const 0))
  (if (local.get $descriptor)
    (then (drop (call $wasi.write
      (i32.const 1) (global.get $area.request) (i32.const 1) (local.get $moved))))
    (else (drop (call $wasi.read
      (i32.const 0) (global.get $area.request) (i32.const 1) (local.get $moved)))))
  (i32.load (local.get $moved)))

;; Negative at the end.
(func $input.next (result i32)
  (if (i32.eq (global.get $input.taken) (global.get $input.size))
    (then
      (global.set $input.taken (i32.const 0))
      (global.set $input.size
        (call $io.move (i32.const 0) (global.get $area.input) (global.get $area.buffer_size)))))
  (if (i32.eqz (global.get $input.size)) (then (return (i32.const -1))))
  (i32.load8_u (i32.add (global.get $area.input) (global.get $input.taken)))
  (global.set $input.taken (i32.add (global.get $input.taken) (i32.const 1))))

;; Negative for a space and for the end of a line.
(func $input.digit (result i32)
  (local $code i32)
  (i32.sub (local.tee $code (call $input.next))
    (select (i32.const 0x57) (i32.const 0x30) (i32.ge_s (local.get $code) (i32.const 0x61)))))

(func $input.number (result i32)
  (local $number i32) (local $digit i32)
  (loop $more
    (if (i32.ge_s (local.tee $digit (call $input.digit)) (i32.const 0))
      (then
        (local.set $number (i32.or (i32.shl (local.get $number) (i32.const 4)) (local.get $digit)))
        (br $more))))
  (local.get $number))

(func $input.bytes (param $to i32)
  (local $high i32)
  (loop $more
    (if (i32.ge_s (local.tee $high (call $input.digit)) (i32.const 0))
      (then
        (i32.store8 (local.get $to)
          (i32.or (i32.shl (local.get $high) (i32.const 4)) (call $input.digit)))
        (local.set $to (i32.add (local.get $to) (i32.const 1)))
        (br $more)))))

(func $output.flush
  (local $sent i32) (local $count i32)
  (loop $more
    (local.set $count
      (call $io.move (i32.const 1) (i32.add (global.get $area.output) (local.get $sent))
        (i32.sub (global.get $output.size) (local.get $sent))))
    (local.set $sent (i32.add (local.get $sent) (local.get $count)))
    (br_if $more
      (i32.and (i32.ne (local.get $count) (i32.const 0))
        (i32.lt_u (local.get $sent) (global.get $output.size)))))
  (global.set $output.size (i32.const 0)))

(func $output.put (param $code i32)
  (if (i32.eq (global.get $output.size) (global.get $area.buffer_size)) (then (call $output.flush)))
  (i32.store8 (i32.add (global.get $area.output) (global.get $output.size)) (local.get $code))
  (global.set $output.size (i32.add (global.get $output.size) (i32.const 1))))

;; Up to eight letters, the first in the lowest byte.
(func $output.word (param $letters i64)
  (loop $more
    (call $output.put (i32.wrap_i64 (local.get $letters)))
    (br_if $more
      (i64.ne (local.tee $letters (i64.shr_u (local.get $letters) (i64.const 8))) (i64.const 0)))))

(func $output.digit (param $digit i32)
  (local.set $digit (i32.and (local.get $digit) (i32.const 15)))
  (call $output.put
    (i32.add (local.get $digit)
      (select (i32.const 0x57) (i32.const 0x30) (i32.ge_u (local.get $digit) (i32.const 10))))))

(func $output.number (param $number i32)
  (local $shift i32)
  (local.set $shift (i32.const 32))
  (loop $more
    (local.set $shift (i32.sub (local.get $shift) (i32.const 4)))
    (call $output.digit (i32.shr_u (local.get $number) (local.get $shift)))
    (br_if $more (local.get $shift))))

;; Ends a line with a space and the bytes.
(func $output.bytes (param $from i32) (param $size i32)
  (call $output.put (i32.const 0x20))
  (loop $more
    (if (local.get $size)
      (then
        (call $output.digit (i32.shr_u (i32.load8_u (local.get $from)) (i32.const 4)))
        (call $output.digit (i32.load8_u (local.get $from)))
        (local.set $from (i32.add (local.get $from) (i32.const 1)))
        (local.set $size (i32.sub (local.get $size) (i32.const 1)))
        (br $more))))
  (call $output.put (i32.const 0x0a)))

(func $memcmp (param $one i64) (param $other i64) (param $size i64) (result i32)
  (local $index i64) (local $order i32)
  (loop $more
    (if (i64.lt_u (local.get $index) (local.get $size))
      (then
        (local.set $order
          (i32.sub (i32.load8_u (i32.wrap_i64 (i64.add (local.get $one) (local.get $index))))
            (i32.load8_u (i32.wrap_i64 (i64.add (local.get $other) (local.get $index))))))
        (local.set $index (i64.add (local.get $index) (i64.const 1)))
        (br_if $more (i32.eqz (local.get $order))))))
  (local.get $order))

(func $bcmp (param i64 i64 i64) (result i32)
  (call $memcmp (local.get 0) (local.get 1) (local.get 2)))

(func $memmove (param $to i64) (param $from i64) (param $size i64) (result i64)
  (if (i64.ne (local.get $size) (i64.const 0))
    (then
      (memory.copy (i32.wrap_i64 (local.get $to)) (i32.wrap_i64 (local.get $from))
        (i32.wrap_i64 (local.get $size)))))
  (local.get $to))

(func $memcpy (param i64 i64 i64) (result i64)
  (call $memmove (local.get 0) (local.get 1) (local.get 2)))

(func $memset (param $to i64) (param $byte i32) (param $size i64) (result i64)
  (if (i64.ne (local.get $size) (i64.const 0))
    (then
      (memory.fill (i32.wrap_i64 (local.get $to)) (local.get $byte)
        (i32.wrap_i64 (local.get $size)))))
  (local.get $to))

(func $strlen (param $text i64) (result i64)
  (local $size i64)
  (loop $more
    (if (i32.load8_u (i32.wrap_i64 (i64.add (local.get $text) (local.get $size))))
      (then (local.set $size (i64.add (local.get $size) (i64.const 1))) (br $more))))
  (local.get $size))

(global $heap.next (mut i32) (i32.const 0))

;; A block is a power of two bytes, of which the first 16 name the list that it goes back to.
(func $malloc (param $size i64) (result i64)
  (local $order i32) (local $list i32) (local $block i32)
  (local.set $order
    (i32.sub (i32.const 32) (i32.clz (i32.add (i32.wrap_i64 (local.get $size)) (i32.const 31)))))
  (local.set $list
    (i32.add (global.get $area.free_lists) (i32.shl (local.get $order) (i32.const 2))))
  (if (local.tee $block (i32.load (local.get $list)))
    (then (i32.store (local.get $list) (i32.load (local.get $block))))
    (else
      (if (i32.eqz (global.get $heap.next))
        (then (global.set $heap.next (i32.shl (memory.size) (i32.const 16)))))
      (local.set $block (global.get $heap.next))
      (global.set $heap.next
        (i32.add (local.get $block) (i32.shl (i32.const 1) (local.get $order))))
      (if (i32.ge_u (i32.shr_u (global.get $heap.next) (i32.const 16)) (memory.size))
        (then
          (drop (memory.grow
            (i32.add (i32.const 16)
              (i32.sub (i32.shr_u (global.get $heap.next) (i32.const 16)) (memory.size)))))))))
  (i32.store (local.get $block) (local.get $list))
  (i64.extend_i32_u (i32.add (local.get $block) (i32.const 16))))

(func $calloc (param $count i64) (param $size i64) (result i64)
  (local.set $size (i64.mul (local.get $count) (local.get $size)))
  (call $memset (call $malloc (local.get $size)) (i32.const 0) (local.get $size)))

(func $free (param $pointer i64)
  (local $block i32) (local $list i32)
  (br_if 0 (i64.eqz (local.get $pointer)))
  (local.set $block (i32.sub (i32.wrap_i64 (local.get $pointer)) (i32.const 16)))
  (local.set $list (i32.load (local.get $block)))
  (i32.store (local.get $block) (i32.load (local.get $list)))
  (i32.store (local.get $list) (local.get $block)))

(func $putchar (param $code i32) (result i32)
  (call $output.put (local.get $code))
  (call $output.flush)
  (i32.and (local.get $code) (i32.const 0xff)))

(func $puts (param $text i64) (result i32)
  (local $code i32)
  (loop $more
    (if (local.tee $code (i32.load8_u (i32.wrap_i64 (local.get $text))))
      (then
        (call $output.put (local.get $code))
        (local.set $text (i64.add (local.get $text) (i64.const 1)))
        (br $more))))
  (drop (call $putchar (i32.const 0x0a)))
  (i32.const 1))

(func $lockstep_putchar (param $code i32) (result i32)
  (call $output.word (i64.const 0x746e697270)) ;; "print"
  (i32.store8 offset=12 (global.get $area.request) (local.get $code))
  (call $output.bytes (i32.add (global.get $area.request) (i32.const 12)) (i32.const 1))
  (i32.and (local.get $code) (i32.const 0xff)))

(func $lockstep_puts (param $text i64) (result i32)
  (call $output.word (i64.const 0x746e697270)) ;; "print"
  (call $output.bytes (i32.wrap_i64 (local.get $text))
    (i32.wrap_i64 (call $strlen (local.get $text))))
  (drop (call $lockstep_putchar (i32.const 0x0a)))
  (i32.const 1))

(func $lockstep_exit (param $number i32) (param $snapshot i64) (param $size i64) (result i64)
  (call $output.word (i64.const 0x2074697865)) ;; "exit "
  (call $output.number (local.get $number))
  (call $output.bytes (i32.wrap_i64 (local.get $snapshot)) (i32.wrap_i64 (local.get $size)))
  (i64.extend_i32_u (local.get $number)))

(func $driver.row (param $index i32) (result i32)
  (i32.add (global.get $area.watched) (i32.shl (local.get $index) (i32.const 3))))

(func $driver.watch
  (local $start i32) (local $size i32)
  (local.set $start (call $input.number))
  (local.set $size (call $input.number))
  (i32.store (call $driver.row (global.get $watched.count)) (local.get $start))
  (i32.store offset=4 (call $driver.row (global.get $watched.count)) (local.get $size))
  (memory.copy (i32.add (global.get $area.initial) (global.get $watched.size))
    (local.get $start) (local.get $size))
  (global.set $watched.count (i32.add (global.get $watched.count) (i32.const 1)))
  (global.set $watched.size (i32.add (global.get $watched.size) (local.get $size)))
  (call $output.word (i64.const 0x73646c6f68)) ;; "holds"
  (call $output.bytes (local.get $start) (local.get $size)))

(func $driver.report_and_reset
  (local $index i32) (local $before i32) (local $start i32) (local $size i32)
  (local.set $before (global.get $area.initial))
  (loop $more
    (br_if 1 (i32.eq (local.get $index) (global.get $watched.count)))
    (local.set $start (i32.load (call $driver.row (local.get $index))))
    (local.set $size (i32.load offset=4 (call $driver.row (local.get $index))))
    (if (call $memcmp (i64.extend_i32_u (local.get $start)) (i64.extend_i32_u (local.get $before))
          (i64.extend_i32_u (local.get $size)))
      (then
        (call $output.word (i64.const 0x206465676e616863)) ;; "changed "
        (call $output.number (local.get $index))
        (call $output.bytes (local.get $start) (local.get $size))
        (memory.copy (local.get $start) (local.get $before) (local.get $size))))
    (local.set $before (i32.add (local.get $before) (local.get $size)))
    (local.set $index (i32.add (local.get $index) (i32.const 1)))
    (br $more)))

(func $driver.call
  (local $wrapper i32) (local $size i32)
  (local.set $wrapper (call $input.number))
  (local.set $size (call $input.number))
  (call $input.bytes (global.get $area.arguments))
  (memory.fill (global.get $area.results) (i32.const 0) (local.get $size))
  (call_indirect (param i64 i64) (i64.extend_i32_u (global.get $area.arguments))
    (i64.extend_i32_u (global.get $area.results)) (local.get $wrapper))
  (call $driver.report_and_reset)
  (call $output.word (i64.const 0x656e6f64)) ;; "done"
  (call $output.bytes (global.get $area.results) (local.get $size))
  (call $output.flush))

(func $lockstep_drive (param $table i64) (param $count i64) (result i32)
  (local $request i32)
  (call $output.word (i64.const 0x706574736b636f6c)) ;; "lockstep"
  (call $output.word (i64.const 0x3120)) ;; " 1"
  (call $output.bytes (i32.wrap_i64 (local.get $table))
    (i32.shl (i32.wrap_i64 (local.get $count)) (i32.const 3)))
  (call $output.flush)
  (block $end
    (loop $more
      (br_if $end (i32.lt_s (local.tee $request (call $input.next)) (i32.const 0)))
      (loop $word (br_if $word (i32.gt_s (call $input.next) (i32.const 0x20))))
      (if (i32.eq (local.get $request) (i32.const 0x66)) ;; "forget"
        (then
          (global.set $watched.count (i32.const 0))
          (global.set $watched.size (i32.const 0))
          (br $more)))
      (if (i32.eq (local.get $request) (i32.const 0x77)) ;; "watch"
        (then (call $driver.watch))
        (else (call $driver.call)))
      (br $more)))
  (call $output.word (i64.const 0x0a646e65)) ;; "end"
  (call $output.flush)
  (i32.const 0))
