;; One pass over `count` vectors of cells. It returns whether its body raised a flag in any lane.
;; `row` is the address of a row of samples, or else that at which vector 0 would exchange values with a cluster's solve.
;; The vectors go through the stages (see stage.wat) a tile at a time.
(func ${{name}} (export "{{name}}") (param $first i32) (param $count i32) (param $step i32) (param $row i32) (result i32)
  (local $vector i32) (local $cell i32) (local $values i32) (local $kept i32) (local $exchanged i32) (local $tile i32) (local $flags v128)
  {{locals}}

  ;; Values that all lanes share are computed once.
  {{shared}}

  (loop $tiles
    (local.set $tile
      (select (local.get $count) (i32.const {{tile}}) (i32.lt_u (local.get $count) (i32.const {{tile}}))))
    {{stages}}
    (local.set $first (i32.add (local.get $first) (local.get $tile)))
    (br_if $tiles (local.tee $count (i32.sub (local.get $count) (local.get $tile)))))
  (v128.any_true (local.get $flags)))
