#lang bitml

;; The lottery with two flaws. Nothing makes Bob choose 0 or 1, so he can commit to 2 and always win.
;; And the pot has no timeout, so a player who does not reveal freezes it.

(participant "Alice" "alice-public-key")
(participant "Bob" "bob-public-key")

(define (Collateral Player s Other)
  (choice
   (revealif (s) (pred (between s 0 1)) (withdraw Player))
   (after 1000 (withdraw Other))))

(contract
 (pre (deposit "Alice" 3 "alice-funding@0")
      (deposit "Bob" 3 "bob-funding@0")
      (secret "Alice" a "hash-of-a")
      (secret "Bob" b "hash-of-b"))

 (split
  (2 -> (ref (Collateral "Alice" a "Bob")))
  (2 -> (choice
         (reveal (b) (withdraw "Bob"))
         (after 1000 (withdraw "Alice"))))
  (2 -> (choice
         (revealif (a b) (pred (= a b)) (withdraw "Alice"))
         (revealif (a b) (pred (!= a b)) (withdraw "Bob"))))))
