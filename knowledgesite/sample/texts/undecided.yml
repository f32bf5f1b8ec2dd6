# Requests that nobody has decided on yet.
#
# `days_ago` is when the first and the last comment were made. The rest fall evenly between, or ever closer if `rising`.
# `lately` has the same two keys, for what was said in the last week.
# A comment is [path, the code commented on, text] and, where needed, a mapping with more:
#   fix    what a suggestion block puts in place of the code
#   by     coderabbit or copilot, or the provider (openai, anthropic) of the team's own agent, which tags its feedback
#   kind   review, conversation or discussion, for a comment that is not inline
#   title  of the PR or discussion, where the area's stock titles would not fit
#   branch_prefix  of the coding agent that wrote the PR

- name: money-as-decimal
  category: correctness
  rule: Use `Decimal` for money, never `float`.
  fate: open
  days_ago: [210, 1]
  rising: true
  comments:
    - [shop/cart/totals.py, 'subtotal = float(line.unit_price) * line.quantity', "Use `Decimal` for money, not `float`. Three items at 1.10 come to 3.3000000000000003 here."]
    - [shop/payments/refunds.py, 'amount = float(payload["amount"])', "Please parse the amount as a `Decimal`. A float will be a cent off sooner or later.", {fix: 'amount = Decimal(payload["amount"])'}]
    - [shop/checkout/tax.py, 'vat = round(float(net) * 0.21, 2)', "This is money, so it should be `Decimal` rather than float."]
    - [shop/catalog/models.py, 'sale_price = models.FloatField(null=True)', "Can we store the price as a Decimal? Floats and money don't mix.", {fix: 'sale_price = models.DecimalField(max_digits=10, decimal_places=2, null=True)'}]
    - [shop/orders/invoices.py, 'total = sum(float(row.amount) for row in rows)', "Use `Decimal` instead of `float` for monetary amounts. Summing floats accumulates rounding error, so the invoice total can differ from its lines.", {by: coderabbit}]
    - [shop/cart/discounts.py, 'saving = float(price) * percent / 100', "No floats for money please, keep it in `Decimal`."]
    - [shop/checkout/shipping.py, 'FREE_SHIPPING_FROM = 49.99', "I think this wants to be a `Decimal`: comparing a money total with a float goes wrong right at the boundary.", {fix: 'FREE_SHIPPING_FROM = Decimal("49.99")'}]
    - [shop/payments/gateway.py, 'cents = int(float(order.total) * 100)', "Going through `float` turns 19.99 into 1998 cents. Do money arithmetic with `Decimal`."]
    - [shop/cart/services.py, 'def apply_credit(cart, credit: float):', "`Decimal`, not `float`, for a money amount.", {fix: 'def apply_credit(cart, credit: Decimal):'}]
    - [shop/orders/services.py, 'balance = float(order.total) - float(order.paid)', "The balance is computed with floats. Money should use `Decimal` throughout to avoid rounding errors.", {by: anthropic, kind: review}]
    - [shop/catalog/pricing.py, 'return float(base) * rate', "Why convert the price to float? Keep money as `Decimal` and quantize once at the end."]
    - [shop/payments/refunds.py, 'share = float(line.total) / float(order.total)', "Using `float` for currency amounts can lose precision. Consider using `Decimal` for the refund calculation.", {by: copilot}]
    - [shop/checkout/services.py, 'fee = 0.35 + float(total) * 0.014', "The fee is money too, so use `Decimal` for it and not `float`."]
    - [shop/cart/totals.py, 'gift_wrap = 2.5 * wrapped_count', "Use `Decimal` for this money amount, not `float`.", {fix: 'gift_wrap = Decimal("2.50") * wrapped_count'}]

- name: select-related
  category: performance
  rule: Load related rows with `select_related` or `prefetch_related` before looping over a queryset.
  fate: open
  days_ago: [340, 3]
  comments:
    - [shop/orders/views.py, 'names = [order.customer.name for order in Order.objects.all()]', "N+1 query here. Add `select_related(\"customer\")` to the queryset."]
    - [shop/catalog/views.py, 'brands = {product.brand for product in products}', "This runs one query per product. Please use `select_related` so we avoid the N+1."]
    - [shop/cart/services.py, 'for line in cart.lines.all():', "Each `line.variant` in this loop is another query (N+1). `select_related` fixes it.", {fix: 'for line in cart.lines.select_related("variant"):'}]
    - [shop/orders/invoices.py, 'for order in orders.filter(status="paid"):', "Avoid N+1 queries with `prefetch_related`. The loop reads `order.lines`, which costs one query for each order.", {by: coderabbit}]
    - [shop/accounts/views.py, 'rows = [(a.street, a.country.name) for a in user.addresses.all()]', "Looks like an N+1 on country. Could you add a `select_related`?"]
    - [shop/catalog/search.py, 'hits = Product.objects.filter(pk__in=ids)', "The template touches the images of every hit, so that's an N+1: 48 queries a page. Needs `prefetch_related`."]
    - [shop/checkout/shipping.py, 'weight = sum(line.variant.weight for line in cart.lines.all())', "`select_related(\"variant\")` please, otherwise it's a query per line."]
    - [shop/payments/views.py, 'payments = Payment.objects.filter(state="failed")', "Accessing `payment.order` inside the loop causes N+1 queries. Consider adding `select_related` to this queryset.", {by: copilot}]
    - [shop/orders/services.py, 'for shipment in Shipment.objects.due():', "Isn't this N+1? I'd `select_related` the carrier before looping."]
    - [shop/catalog/views.py, 'categories = Category.objects.filter(parent=None)', "Use `prefetch_related` for the children, the menu does an N+1 query on every page.", {fix: 'categories = Category.objects.filter(parent=None).prefetch_related("children")'}]
    - [shop/cart/views.py, 'saved = request.user.saved_items.all()', "Another N+1: fetch the product with `select_related` instead of once per row."]
    - [shop/orders/views.py, 'returns = Return.objects.order_by("-created_at")[:100]', "I count 201 queries on this page. Please add `select_related` for order and customer to get rid of the N+1."]

- name: order-ownership
  category: security
  rule: Scope every look-up by id to `request.user`, so that nobody can reach another customer's data.
  fate: open
  days_ago: [130, 2]
  rising: true
  comments:
    - [shop/orders/views.py, 'order = get_object_or_404(Order, pk=order_id)', "Scope this lookup to `request.user`. As it is, anyone can read another customer's order by guessing the id.", {fix: 'order = get_object_or_404(Order, pk=order_id, customer=request.user)'}]
    - [shop/accounts/views.py, 'Address.objects.get(pk=address_id).delete()', "Filter by `request.user`, or I can delete another customer's address by changing the id."]
    - [shop/orders/invoices.py, 'invoice = Invoice.objects.get(pk=request.GET["id"])', "Scope the invoice lookup to `request.user`. Without an ownership check, any signed-in customer can download another customer's invoice by id.", {by: coderabbit}]
    - [shop/payments/views.py, 'card = SavedCard.objects.get(pk=card_id)', "No ownership check on the card. The lookup by id must be scoped to `request.user`."]
    - [shop/cart/views.py, 'line = CartLine.objects.get(pk=line_id)', "What stops me passing the id of another customer's cart line? Please scope the query to `request.user`."]
    - [shop/checkout/views.py, 'address = Address.objects.get(pk=form.cleaned_data["address"])', "The address is fetched by id with no ownership check. Scope it to `request.user` so that another customer's address cannot be used.", {by: openai, kind: review}]
    - [shop/orders/views.py, 'parcel = get_object_or_404(Shipment, pk=pk)', "Being logged in isn't enough, this shows any customer's parcel to whoever has the id. Scope the lookup to `request.user`."]
    - [shop/accounts/views.py, 'wishlist = Wishlist.objects.get(pk=wishlist_id)', "Needs an ownership check: filter the lookup on `request.user`, not just the id.", {fix: 'wishlist = get_object_or_404(request.user.wishlists, pk=wishlist_id)'}]
    - [shop/payments/views.py, 'refund = Refund.objects.get(pk=refund_id)', "blocking: scope this to `request.user`. Ids are sequential, so other customers' refunds are one guess away."]
  lately:
    days_ago: [5, 4]
    comments:
      - [shop/orders/views.py, 'note = CreditNote.objects.get(pk=note_id)', "Scope this look-up to `request.user`, or any customer can read another's credit note by its id.", {branch_prefix: cursor/}]

- name: logger-not-print
  category: style
  rule: Log through the module's `logger`, never `print()`.
  fate: open
  days_ago: [300, 5]
  comments:
    - [shop/payments/webhooks.py, 'print("webhook received", event.kind)', "Use the logger instead of `print`.", {fix: 'logger.info("Webhook received: %s", event.kind)'}]
    - [shop/orders/tasks.py, 'print(f"exported {count} orders")', "`print` output from the workers goes nowhere. Please use `logger.info`."]
    - [shop/catalog/search.py, 'print("reindex done")', "nit: logger, not print"]
    - [shop/checkout/services.py, 'print(error)', "Could this be `logger.exception` rather than a `print`? We'd get the traceback as well.", {fix: 'logger.exception("Could not place the order")'}]
    - [shop/cart/services.py, 'print("merging carts", old.pk, new.pk)', "Replace this `print` call with the module logger so that the message has a level and reaches the logs.", {by: copilot}]
    - [shop/accounts/services.py, 'print("account locked", user.pk)', "Stray `print`. If we want to keep it, send it through the logger."]
    - [shop/payments/gateway.py, 'print("retrying", attempt)', "We don't `print` in app code, use `logger.warning`."]
    - [shop/orders/services.py, 'print(f"no carrier for {country}")', "Please swap the `print` for a logger call, AGENTS.md asks for that too."]
  lately:
    days_ago: [2, 2]
    comments:
      - [shop/catalog/pricing.py, 'print("sale price applied", product.pk)', "Use the logger here instead of `print`, this runs on every product page.", {branch_prefix: codex/}]

- name: image-alt-text
  category: correctness
  rule: Give every image `alt` text that says what it shows.
  fate: open
  days_ago: [260, 6]
  comments:
    - [web/src/ProductCard.tsx, '<img src={product.thumbnail} />', "This image needs `alt` text, a screen reader will read out the file name.", {fix: '<img src={product.thumbnail} alt={product.name} />'}]
    - [web/src/Gallery.tsx, '<img src={photo.url} loading="lazy" />', "Missing `alt` text on the image."]
    - [web/src/Header.tsx, '<a href="/"><img src={logo} /></a>', "Add `alt` text to the logo image. Without it, screen readers announce a link with no name.", {by: coderabbit}]
    - [web/src/CartDrawer.tsx, '<img src={line.image} alt="image" />', "Can we give the image real alt text? \"image\" tells a screen reader user nothing."]
    - [web/src/CheckoutForm.tsx, '<img src={brandIcon(card)} />', "Please add alt text for this image, it's the only thing that says which card is selected."]
    - [web/src/OrderHistory.tsx, '<img className="thumb" src={item.photo} />', "`alt` text on these images too, please. The product name will do."]
    - [web/src/Gallery.tsx, '<img src={zoomed.url} onClick={close} />', "The zoomed image lost its `alt` text, screen readers need it back."]

- name: named-exports
  category: style
  rule: Use named exports, not default exports, for React components.
  fate: open
  days_ago: [95, 4]
  rising: true
  comments:
    - [web/src/SearchBox.tsx, 'export default function SearchBox() {', "Please use a named export rather than a default export, renames don't follow default ones.", {fix: 'export function SearchBox() {'}]
    - [web/src/CartDrawer.tsx, 'export default CartDrawer;', "Named export please. With the default export this is already imported under three names."]
    - [web/src/ProductCard.tsx, 'export default memo(ProductCard);', "We've moved away from default exports for components. Could you make it a named export?"]
    - [web/src/Header.tsx, 'export default function Banner({ text }: Props) {', "nit: named export, not default"]
    - [web/src/OrderHistory.tsx, 'export default OrderRow;', "I'd avoid the default export here; auto-import works much better with a named export.", {fix: 'export { OrderRow };'}]
    - [web/src/CheckoutForm.tsx, 'export default function PickupStep() {', "Use a named export for the component instead of `export default`. I know CONTRIBUTING says otherwise, it's out of date."]

- name: freeze-time
  category: testing
  rule: Freeze the clock with `time_machine` in any test that depends on the date.
  fate: open
  days_ago: [190, 9]
  comments:
    - [shop/cart/tests.py, 'coupon = make_coupon(expires=date.today())', "This test will fail around midnight. Freeze the clock with `time_machine`."]
    - [shop/orders/tests.py, 'assert invoice.number.startswith(str(date.today().year))', "Please freeze time in this test (`time_machine.travel`) instead of relying on today's date."]
    - [shop/checkout/tests.py, 'assert estimate == date.today() + timedelta(days=2)', "The test depends on the real clock and breaks on Fridays. Can you freeze it with `time_machine`?"]
    - [shop/accounts/tests.py, 'time.sleep(2)  # let the link expire', "Rather than sleeping, freeze the clock with `time_machine` and move it forward in the test."]
    - [shop/payments/tests.py, 'card = make_card(expiry=next_month())', "This test reads the current date and will be flaky at the end of a month. Freeze the clock using `time_machine`.", {by: anthropic, kind: review}]
    - [shop/catalog/tests.py, 'assert sale.is_active(timezone.now())', "I'd freeze time here with `time_machine`, so the test still passes once the sale is over."]

- name: rollback-in-plans
  category: process
  rule: Say in every plan how the change will be rolled back.
  fate: open
  days_ago: [150, 7]
  comments:
    - ['', '', "The plan has no rollback step. Say how we roll back if the new provider starts declining cards.", {kind: discussion, by: openai, title: "Plan: move card payments to a second provider"}]
    - ['', '', "Please add a rollback section to the plan. Once the old index is gone, how do we go back?", {kind: discussion, title: "Plan: rebuild product search"}]
    - ['', '', "Rollback is not covered. The plan should describe how to roll back after the table has been split.", {kind: discussion, by: anthropic, title: "Plan: split addresses out of the orders table"}]
    - ['', '', "What's the rollback plan? I'd like it written down before we start.", {kind: discussion, title: "Plan: sell in three currencies"}]
    - ['', '', "Add rollback steps to this plan, including what happens to subscriptions created in the meantime.", {kind: discussion, by: openai, title: "Plan: monthly subscriptions"}]

- name: boolean-prefix
  category: naming
  rule: Start the name of a boolean with `is_` or `has_`.
  fate: open
  days_ago: [240, 12]
  comments:
    - [shop/catalog/models.py, 'featured = models.BooleanField(default=False)', "Rename to `is_featured`, booleans get an `is_` or `has_` prefix.", {fix: 'is_featured = models.BooleanField(default=False)'}]
    - [shop/orders/models.py, 'gift = models.BooleanField(default=False)', "`gift` sounds like an object. Can we give the boolean an `is_` prefix?"]
    - [shop/accounts/models.py, 'newsletter = models.BooleanField(default=False)', "nit: prefix boolean names with `is_`/`has_`, so `has_newsletter`"]
    - [shop/cart/services.py, 'stock = variant.available >= quantity', "I read this name as a count. Booleans should have a `has_` or `is_` prefix.", {fix: 'has_stock = variant.available >= quantity'}]
    - [shop/checkout/shipping.py, 'def quote(parcel, express: bool):', "Please name the boolean `is_express`, we use the `is_` prefix everywhere else."]

- name: thin-views
  category: architecture
  rule: Keep business logic out of views; put it in the app's `services.py`.
  fate: open
  days_ago: [320, 4]
  comments:
    - [shop/checkout/views.py, 'if cart.total > 100 and customer.orders.count() == 0:', "Business logic doesn't belong in the view. Please move it to `services.py`."]
    - [shop/orders/views.py, 'order.status = "cancelled"', "Could the cancel logic move out of the view into a service? The admin needs to do the same thing."]
    - [shop/cart/views.py, 'line.quantity = min(line.quantity + 1, variant.available)', "Keep the view thin and put this logic in `services.py`."]
    - [shop/payments/views.py, 'if payment.attempts >= 3 and not payment.is_manual:', "The view holds the business logic for retries. Move it into the service layer so that the view only handles HTTP.", {by: openai, kind: review}]
    - [shop/accounts/views.py, 'user.points += order.total // 10', "That's business logic in a view. I'd extract it to a function in `services.py`."]
    - [shop/catalog/views.py, 'if product.stock < 3 and product.restock_at is None:', "This view is 90 lines now. Move the availability logic to a service, please."]
    - [shop/checkout/views.py, 'reservation = Reservation.objects.create(cart=cart)', "The API would have to copy all this. Business logic goes in `services.py`, the view just calls it."]
    - [shop/orders/views.py, 'if (today - order.delivered_on).days > 30:', "Should the return window logic live in the view? I'd expect it in the orders service."]
    - [shop/cart/views.py, 'cart.coupon = best_of(cart.coupon, coupon)', "Please move this business logic from the view to the service layer, where it can be reused."]
    - [shop/payments/views.py, 'refundable = payment.amount - payment.refunded', "Views should only parse and respond; this logic belongs in `services.py`."]

- name: idempotency-key
  category: correctness
  rule: Send an idempotency key with every call that moves money.
  fate: emerging
  days_ago: [45, 2]
  comments:
    - [shop/payments/gateway.py, 'client.charges.create(amount=cents)', "Pass an idempotency key, or a retry will charge the card twice."]
    - [shop/payments/refunds.py, 'client.refunds.create(charge=payment.reference)', "This call needs an idempotency key. If the task is retried we refund twice."]
    - [shop/payments/gateway.py, 'client.captures.create(authorisation=auth.reference)', "What happens on a retry? I don't see an idempotency key on the capture."]
    - [shop/checkout/services.py, 'gateway.charge_gift_card(card, amount)', "Please send an idempotency key here as well, so a retry can't debit it again."]

- name: abort-fetch
  category: correctness
  rule: Cancel a fetch with an `AbortController` when its effect is cleaned up.
  fate: emerging
  days_ago: [70, 8]
  comments:
    - [web/src/SearchBox.tsx, 'useEffect(() => { search(query).then(setHits); }, [query]);', "Cancel the request with an `AbortController` in the effect cleanup, or a slow response overwrites a newer one."]
    - [web/src/CheckoutForm.tsx, 'useEffect(() => { getRates(postcode).then(setRates); }, [postcode]);', "This effect needs an `AbortController` to cancel the stale request."]
    - [web/src/OrderHistory.tsx, 'useEffect(() => { getOrders(page).then(setOrders); }, [page]);', "Could we abort the request on cleanup with an `AbortController`? Paging quickly shows the wrong orders."]

- name: units-in-names
  category: naming
  rule: Put the unit in the name of a duration or a weight.
  fate: emerging
  days_ago: [110, 15]
  comments:
    - [shop/cart/services.py, 'CART_TTL = 1800', "Seconds or minutes? Put the unit in the name.", {fix: 'CART_TTL_SECONDS = 1800'}]
    - [shop/checkout/shipping.py, 'MAX_WEIGHT = 20000', "Please add the unit to the name: `MAX_WEIGHT_GRAMS`."]
    - [web/src/SearchBox.tsx, 'const DELAY = 250;', "nit: include the unit in the constant's name, `DELAY_MS`"]
    - [shop/accounts/services.py, 'LOCKOUT = 15', "The name should say what unit this is in. `LOCKOUT_MINUTES`?"]

- name: runbook-for-alerts
  category: documentation
  rule: Write a runbook entry for every new alert.
  fate: emerging
  days_ago: [80, 11]
  comments:
    - [shop/payments/webhooks.py, 'alerts.page("webhook-backlog")', "A new alert needs a runbook entry. Whoever is on call won't know what to do with it."]
    - [shop/orders/tasks.py, 'alerts.page("export-stalled")', "Can you document this alert in the runbook?"]
    - [shop/catalog/search.py, 'alerts.page("index-behind")', "Please add a runbook section for the alert before it wakes someone up."]

- name: add-snapshots
  category: testing
  rule: Add a snapshot test for each new component.
  fate: superseded
  days_ago: [355, 235]
  comments:
    - [web/src/ProductCard.tsx, 'export const SaleBadge = ({ percent }: Props) => (', "Please add a snapshot test for this component."]
    - [web/src/Header.tsx, 'export const AccountMenu = () => {', "New component, so it needs a snapshot test."]
    - [web/src/CartDrawer.tsx, 'export const EmptyCart = () => (', "Could you add a snapshot test? We'd notice when the markup changes."]
    - [web/src/Gallery.tsx, 'export const Thumbnails = ({ photos }: Props) => (', "I'd use a snapshot test to cover this component."]
    - [web/src/OrderHistory.tsx, 'export const StatusPill = ({ status }: Props) => (', "Add a snapshot test for each state of the component, please."]

- name: no-snapshots
  category: testing
  rule: Don't use snapshot tests; assert on what the user sees.
  fate: open
  days_ago: [140, 10]
  comments:
    - [web/tests/cart.test.tsx, 'expect(container).toMatchSnapshot();', "Please don't add snapshot tests any more, they get updated without being read. Assert on the visible text."]
    - [web/tests/checkout.test.tsx, 'expect(asFragment()).toMatchSnapshot();', "Avoid the snapshot test here and assert on what the user sees."]
    - [web/tests/catalog.test.tsx, 'expect(card).toMatchSnapshot("on sale");', "No snapshot tests, please. Assert that the price is shown instead.", {fix: 'expect(screen.getByText("€12.00")).toBeVisible();'}]
    - [web/tests/cart.test.tsx, 'expect(drawer).toMatchInlineSnapshot();', "We stopped using snapshot tests. Could you replace this with an explicit assertion?"]
    - [web/tests/checkout.test.tsx, 'expect(summary).toMatchSnapshot();', "Don't use a snapshot test for this: 400 lines of markup, and none of it asserts that the total is right."]
    - [web/tests/catalog.test.tsx, 'expect(filters).toMatchSnapshot();', "Drop the snapshot test and assert on roles and text."]
