# The small talk of a review, which asks for nothing and may be said any number of times.
descriptions:
  - ""
  - Tried locally and on staging.
  - Came up in this week's support tickets.
  - Split out of a larger branch to keep the review small.
  - Agreed at planning. Best read commit by commit.
  - No change to the public API.
approvals: [LGTM, "Looks good, thanks!", Nice work., "👍", "Great tests, thank you.", Much clearer now., Ship it., Works for me on staging., "Nice, thanks for picking this up."]
replies: [Done., "Good catch, fixed.", "Fixed, thanks.", Addressed in the latest commit., "You're right, changed.", Updated., "Oops. Pushed a fix."]
withdrawals:
  - Closing, we went another way.
  - I'll reopen this as two smaller PRs.
  - No longer needed.
plans:
  - "Three steps, one PR each: build it switched off, try it with staff, then open it to everyone."
  - "Proposed for next month. The back end goes first, the storefront follows a week later."
plan_replies: ["Thanks, I've updated the plan.", Added to the plan above.]
