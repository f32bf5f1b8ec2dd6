# PRs that were merged over a reviewer's warning and then undone, each in another of the ways that people do it.
# Each step of `then` undoes the one before it, whose {title}, {number}, {sha} and {branch} it can name.

- title: Cache product prices for an hour
  days_ago: 331
  warning: [shop/catalog/pricing.py, 'cache.set(f"price:{product.pk}", price, 3600)', "The cache key leaves out the currency, so whoever loads a product first sets its price for every country. A cache key has to hold everything that the value depends on."]
  then:
    - {days_ago: 329, title: 'Revert "{title}"', branch: "revert-{number}-{branch}", body: "Reverts {repository}#{number}\n\nSwedish customers saw euro amounts labelled as kronor."}

- title: Drop the legacy address columns
  days_ago: 284
  warning: [db/schema.sql, 'ALTER TABLE orders DROP COLUMN address_line;', "The old release keeps running during a deploy and still selects this column. Stop reading a column in one release and drop it in the next, never both at once."]
  then:
    - {days_ago: 282.5, is_pushed: true, title: 'Revert "{title} (#{number})"', body: "This reverts commit {sha}.\n\nOrder pages failed for the length of the deploy."}

- title: Retry failed card charges automatically
  days_ago: 236
  warning: [shop/payments/gateway.py, 'except GatewayTimeout: return charge(order)', "A gateway timeout does not mean that the charge failed. Ask the provider for the payment's state before trying again, or some customers will pay twice."]
  then:
    - {days_ago: 233, title: 'Revert "{title} (#{number})"', branch: stop-double-charges, body: "Fourteen customers were charged twice. All have been refunded."}

- title: Load the checkout bundle lazily
  days_ago: 197
  warning: [web/src/CheckoutForm.tsx, 'const Payment = lazy(() => import("./Payment"));', "Each deploy deletes the old chunks, so anyone with a tab open will get a blank payment step. Lazy loading needs the previous release's assets to stay on the CDN."]
  then:
    - {days_ago: 194, title: 'Revert "{title}"', branch: "revert-{number}-{branch}", body: "This reverts commit {sha}.\n\nThe payment step was blank after a deploy."}
    - {days_ago: 186, title: 'Reapply "Load the checkout bundle lazily"', branch: lazy-checkout-again, body: "This reverts commit {sha}.\n\nOld assets now stay on the CDN for a week."}

- title: Expire idle sessions after 15 minutes
  days_ago: 143
  warning: [shop/core/settings.py, 'SESSION_COOKIE_AGE = 15 * 60', "Guest carts live in the session, so a shorter session also empties the cart of anyone who takes a break. Session lifetime for staff should be set apart from that of shoppers."]
  then:
    - {days_ago: 139, title: "revert: {title}", branch: restore-session-age, body: "This reverts commit {sha:.9}.\n\nGuests were losing their carts."}

- title: Rank search results by margin and add synonyms
  days_ago: 102
  warning: [shop/catalog/search.py, 'score = hit.relevance * product.margin', "Multiplying relevance by margin lets a poor match outrank the exact product name. Business signals should only break ties between equally good matches."]
  then:
    - {days_ago: 97, title: Rank search results by relevance again, branch: rank-by-relevance, body: "Reverts a part of #{number}. The synonyms stay."}

- title: Export all orders to the warehouse in one batch
  days_ago: 61
  warning: [shop/orders/tasks.py, 'rows = list(Order.objects.unexported())', "This holds every unexported order in memory. After a busy weekend the worker will be killed and start again with an even larger backlog; exports have to stream in chunks."]
  then:
    - {days_ago: 57, title: Go back to hourly warehouse exports, branch: "revert-{number}-{branch}", body: "The worker ran out of memory on Monday morning."}

- title: Apply the best coupon automatically
  days_ago: 9
  warning: [shop/cart/discounts.py, 'best = max(Coupon.objects.active(), key=saving)', "Active coupons include staff codes and the personal ones that support gives out. Automatic discounts must be opt-in for each coupon, or everyone gets the largest."]
  then:
    - {days_ago: 1.5, title: 'Revert "{title}"', branch: "revert-{number}-{branch}", body: "Reverts {repository}#{number}\n\nThe staff discount went to every customer."}
