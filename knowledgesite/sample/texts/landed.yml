# Requests that became rules. The form is that of undecided.yml; `since` holds what was still said after the rule landed.

- name: translate-strings
  category: correctness
  rule: Wrap every user-facing string in `t()` so that it can be translated.
  fate: landed
  days_ago: [362, 170]
  decided_days_ago: 167
  landed_days_ago: 165
  comments:
    - [web/src/CartDrawer.tsx, '<h2>Your cart</h2>', "Wrap this string in `t()` so it gets translated.", {fix: '<h2>{t("Your cart")}</h2>'}]
    - [web/src/CheckoutForm.tsx, '<button>Place order</button>', "Hard-coded user-facing string. It needs `t()` for translation."]
    - [web/src/ProductCard.tsx, '<span>Sold out</span>', "Please wrap user-facing strings in `t()`, the German shop shows this in English."]
    - [web/src/SearchBox.tsx, '<input placeholder="Search products" />', "The placeholder is a user-facing string too, so translate it with `t()`."]
    - [web/src/Header.tsx, '<Link to="/login">Sign in</Link>', "Missing `t()`, this string won't be translated."]
    - [web/src/OrderHistory.tsx, '<p>No orders yet</p>', "Wrap the user-facing string in `t()`. Text that is hard-coded is never extracted for translation.", {by: coderabbit}]
    - [web/src/Gallery.tsx, '<button aria-label="Next photo">', "Can you wrap the label string in `t()`? It's read aloud, so it needs translating."]
    - [web/src/CheckoutForm.tsx, 'setError("Enter a valid postcode");', "Error strings have to be translated as well: `t()` please.", {fix: 'setError(t("Enter a valid postcode"));'}]
    - [web/src/CartDrawer.tsx, 'toast("Removed from cart");', "This string is shown to the user, wrap it in `t()`."]
    - [web/src/ProductCard.tsx, '<Badge>New</Badge>', "Untranslated string, needs wrapping in `t()`."]
    - [web/src/Header.tsx, '<p>Free shipping this week</p>', "I think this string should go through `t()`, otherwise the translators never see it."]
    - [web/src/SearchBox.tsx, '<p>Nothing found</p>', "This user-facing string is hard-coded in English. Consider wrapping it in `t()` for translation.", {by: copilot}]
    - [web/src/OrderHistory.tsx, '<th>Delivered on</th>', "All the column header strings need `t()` so they can be translated."]
    - [web/src/CheckoutForm.tsx, '<label>Same as billing address</label>', "Use `t()` for this string, please. We ship in four languages.", {fix: '<label>{t("Same as billing address")}</label>'}]
    - [web/src/CartDrawer.tsx, '<p>{count + " items"}</p>', "Wrap the whole string in `t()` with the count as a parameter, so it can be translated."]
    - [web/src/Gallery.tsx, '<figcaption>Tap to zoom</figcaption>', "Is this string translated anywhere? I don't see a `t()`."]
    - [web/src/ProductCard.tsx, '<button>Notify me</button>', "The new button text is a hard-coded string. User-facing strings must be wrapped in `t()` for translation.", {by: openai, kind: review}]
    - [web/src/Header.tsx, 'title="Change country"', "Tooltips are user-facing strings, wrap in `t()`."]
    - [web/src/CheckoutForm.tsx, '<Spinner text="Contacting your bank" />', "Please translate this string with `t()`. Sudden English in the middle of paying looks like phishing."]
    - [web/src/OrderHistory.tsx, '<a href={url}>Download invoice</a>', "One more string to wrap in `t()` for translation.", {fix: '<a href={url}>{t("Download invoice")}</a>'}]
    - [web/src/SearchBox.tsx, '<h3>Recent searches</h3>', "Don't hard-code the English string, use `t()`."]
    - [web/src/CartDrawer.tsx, '<button>Save for later</button>', "Could we run this string through `t()` so the translation job picks it up?"]
    - [web/src/ProductCard.tsx, '<small>Only a few left</small>', "Translate the stock message with `t()`. The string is user-facing and would appear in English in every locale.", {by: coderabbit}]
    - [web/src/api.ts, 'throw new ShownError("Something went wrong");', "This string ends up in front of the user, so it should be wrapped in `t()` and translated."]
    - [web/src/Header.tsx, '<a href="#main">Skip to content</a>', "`t()` around this string, please, it needs a translation."]
    - [web/src/CheckoutForm.tsx, '<option>Choose a pickup point</option>', "The option strings aren't translated. Wrap them in `t()`."]
    - [web/src/Gallery.tsx, '<p>Video unavailable</p>', "Same as elsewhere: user-facing strings go in `t()`."]
    - [web/src/OrderHistory.tsx, 'confirm("Cancel this order?")', "Wrap the confirmation string in `t()`, French customers get it untranslated."]
  since:
    days_ago: [88, 88]
    comments:
      - [web/src/CartDrawer.tsx, '<p>Gift wrap added</p>', "This string slipped through without `t()`, please wrap it for translation."]

- name: regression-test
  category: testing
  rule: Add a regression test with every bug fix.
  fate: landed
  days_ago: [358, 180]
  decided_days_ago: 176
  landed_days_ago: 174
  comments:
    - [shop/cart/totals.py, 'if not cart.lines.exists():', "Please add a regression test for this fix.", {title: Fix crash on the totals of an empty cart}]
    - [shop/checkout/tax.py, 'country = address.country.upper()', "Can we get a regression test that fails without the fix?", {title: Fix missing VAT for lower-case country codes}]
    - [shop/orders/invoices.py, 'lines = order.lines.exclude(is_cancelled=True)', "A bug fix needs a regression test, or this will be back in a month.", {title: Fix cancelled lines appearing on invoices}]
    - [shop/accounts/services.py, 'email = email.strip().lower()', "The fix looks right, but there's no regression test for the bug.", {title: Fix sign-in with a trailing space}]
    - [shop/payments/webhooks.py, 'if event.kind not in HANDLERS:', "Add a regression test for this bug fix. No existing test sends an unknown event.", {by: coderabbit, title: Fix 500 on unknown webhook events}]
    - [shop/catalog/search.py, 'query = query.replace("/", " ")', "Could you turn the query from the bug report into a regression test?", {title: Fix search for sizes with a slash}]
    - [shop/cart/discounts.py, 'saving = min(saving, cart.subtotal)', "Regression test please, this bug cost us real money.", {title: Fix negative totals from large coupons}]
    - [shop/checkout/shipping.py, 'if weight >= band.limit:', "I'd like a regression test with the fix, right on the boundary.", {title: Fix shipping band at exactly 2 kg}]
    - [shop/orders/services.py, 'release_stock(order)', "The bug is fixed but not covered. Add a regression test that reproduces it.", {by: anthropic, kind: review, title: Fix stock staying reserved after a cancellation}]
    - [shop/catalog/pricing.py, 'if sale.ends_at and sale.ends_at < now:', "Where's the regression test for this fix?", {title: Fix sales with no end date}]
    - [shop/payments/refunds.py, 'remaining = payment.amount - payment.refunded', "Let's not merge the fix without a regression test.", {title: Fix a second partial refund being refused}]
    - [shop/accounts/views.py, 'update_session_auth_hash(request, user)', "Needs a regression test so the bug stays fixed.", {title: Fix sign-out after changing the password}]
  since:
    days_ago: [166, 4]
    comments:
      - [shop/cart/services.py, 'line.quantity += other.quantity', "Please include a regression test that shows the bug.", {title: Fix quantities lost when carts merge}]
      - [shop/orders/tasks.py, 'writer = csv.writer(file, quoting=csv.QUOTE_ALL)', "This fix has no regression test. One order with a comma in it would do.", {title: Fix commas breaking the warehouse export}]
      - [shop/checkout/services.py, 'if address is None and not order.is_digital:', "The new test passes without the fix too. Can you write a real regression test?", {title: Fix checkout of download-only orders}]
      - [shop/catalog/views.py, 'page = max(page, 1)', "Consider adding a regression test to verify this bug fix.", {by: copilot, title: Fix page 0 of a category}]
      - [shop/payments/gateway.py, 'exponent = EXPONENTS.get(currency, 2)', "Add a regression test for the yen case along with the fix.", {title: Fix amounts in currencies without cents}]
      - [shop/accounts/models.py, 'surname = models.CharField(max_length=120)', "Small fix, but I'd still want a regression test.", {title: Fix long surnames being cut off}]
      - [shop/cart/discounts.py, 'code = code.casefold()', "Second time we fix this bug. Regression test, please.", {title: Fix coupon codes being case-sensitive}]
      - [shop/orders/views.py, 'orders = orders.distinct()', "Could you cover the fix with a regression test?", {title: Fix duplicate rows in order history}]
      - [shop/checkout/tax.py, 'taxable = subtotal + shipping', "No regression test accompanies this bug fix. Add one that fails on the old code.", {by: openai, kind: review, title: Fix VAT missing from shipping}]
      - [shop/catalog/models.py, 'slug = slugify(name, allow_unicode=True)', "Missing a regression test for the bug.", {title: Fix empty slugs for Greek product names}]
      - [shop/payments/webhooks.py, 'if payment.state == "captured":', "Happy with the fix once there's a regression test for it.", {title: Fix late webhooks reopening a payment}]
  lately:
    days_ago: [5, 2]
    comments:
      - [shop/cart/totals.py, 'return max(total, Decimal(0))', "Please add a regression test for this fix, with store credit above the total.", {branch_prefix: copilot/, title: Fix negative totals with store credit}]
      - [shop/checkout/tax.py, 'if customer.is_tax_exempt:', "The fix is right, but it needs a regression test with a tax-exempt customer.", {branch_prefix: claude/, title: Fix VAT being charged to tax-exempt customers}]

# The mailer has since moved to shop/core/mail.py, so this rule names a path that is gone.
- name: queue-email
  category: architecture
  rule: Send email with `queue_email` from `shop/utils/mailer.py`, never with `send_mail` directly.
  fate: landed
  days_ago: [356, 188]
  decided_days_ago: 184
  landed_days_ago: 182
  comments:
    - [shop/accounts/views.py, 'send_mail(subject, body, FROM, [user.email])', "Don't call `send_mail` directly, use `queue_email`.", {fix: 'queue_email("welcome", to=user)'}]
    - [shop/orders/services.py, 'send_mail("Order shipped", text, FROM, [order.email])', "Please send this through `queue_email`. `send_mail` has no retries."]
    - [shop/checkout/services.py, 'send_mail("Thanks for your order", text, FROM, [email])', "With `send_mail` here, checkout fails whenever SMTP does. Use `queue_email` instead."]
    - [shop/payments/refunds.py, 'send_mail("Refund issued", text, FROM, [order.email])', "All email should go via `queue_email`, not `send_mail`."]
    - [shop/cart/services.py, 'send_mail("You left something", text, FROM, [cart.email])', "Can this use `queue_email`? Calling `send_mail` skips the unsubscribe list."]
    - [shop/catalog/views.py, 'send_mail("Back in stock", text, FROM, watchers)', "Use `queue_email` rather than `send_mail`. Sending email inline blocks the request and bypasses the shared mailer.", {by: coderabbit}]
    - [shop/accounts/services.py, 'send_mail("Reset your password", link, FROM, [email])', "`queue_email` instead of `send_mail`, please."]
    - [shop/orders/invoices.py, 'send_mail("Your invoice", text, FROM, [order.email])', "We have `queue_email` for this, no need for a direct `send_mail`."]
    - [shop/payments/webhooks.py, 'send_mail("Payment failed", text, FROM, [order.email])', "I'd rather the email went through `queue_email`; `send_mail` fires even if the transaction rolls back."]
    - [shop/orders/tasks.py, 'send_mail("How did we do?", text, FROM, [order.email])', "Replace `send_mail` with `queue_email` so the email shows in the customer's history."]
    - [shop/checkout/views.py, 'send_mail("Ready for pickup", text, FROM, [email])', "Any reason for `send_mail` over `queue_email`? If not, please switch."]
    - [shop/accounts/views.py, 'send_mail("Address changed", text, FROM, [old_email])', "Queue the email with `queue_email`. Only the mailer should import `send_mail`."]
  since:
    days_ago: [165, 16]
    comments:
      - [shop/orders/services.py, 'send_mail("Return received", text, FROM, [order.email])', "This should be `queue_email`, not a bare `send_mail`."]
      - [shop/payments/views.py, 'send_mail("Card expiring", text, FROM, [card.email])', "Use `queue_email` for the reminder email rather than `send_mail`."]
      - [shop/cart/views.py, 'send_mail("A cart was shared with you", text, FROM, [to])', "Please drop `send_mail` for `queue_email`. It lives in `shop/core/mail.py` these days."]
      - [shop/accounts/services.py, 'send_mail("Your data export", link, FROM, [user.email])', "Direct `send_mail` call; route the email through `queue_email`."]
      - [shop/catalog/pricing.py, 'send_mail("Price drop", text, FROM, watchers)', "That's thousands of `send_mail` calls in a row. `queue_email` handles it for you."]
      - [shop/checkout/services.py, 'send_mail("Your gift card", text, FROM, [recipient])', "Could you send the gift card email with `queue_email` in place of `send_mail`?"]
  lately:
    days_ago: [3, 3]
    comments:
      - [shop/orders/services.py, 'send_mail("Your return is approved", text, FROM, [order.email])', "Use `queue_email` instead of `send_mail`, or the return fails when SMTP does.", {branch_prefix: claude/, title: Email customers when a return is approved}]

- name: no-personal-data-in-logs
  category: security
  rule: Never log personal data such as an email or an address; log the customer's id.
  fate: landed
  days_ago: [220, 16]
  decided_days_ago: 10
  landed_days_ago: 8
  comments:
    - [shop/accounts/services.py, 'logger.info("Reset requested for %s", email)', "Don't log the email, that's personal data. Log the customer id.", {fix: 'logger.info("Reset requested for customer %s", customer.pk)'}]
    - [shop/checkout/shipping.py, 'logger.warning("No rate for %s", address)', "This puts personal data in the logs. The customer id and country are enough."]
    - [shop/payments/webhooks.py, 'logger.debug("Payload: %s", payload)', "Avoid logging personal data. The payload holds the customer's name and email; log only its id.", {by: coderabbit}]
    - [shop/orders/tasks.py, 'logger.error("SMS to %s failed", order.phone)', "A phone number is personal data and we keep logs for a year. Please log the id instead."]
    - [shop/accounts/views.py, 'logger.info("Sign-up: %s", form.cleaned_data)', "No personal data in logs, please. Just the customer id."]
    - [shop/cart/services.py, 'logger.info("Reminder for %s", cart.email)', "Can we log an id rather than the customer's email? Personal data in the logs can't be erased on request."]

- name: aware-datetimes
  category: correctness
  rule: Use `timezone.now()`, not `datetime.now()`.
  fate: edited
  days_ago: [345, 130]
  decided_days_ago: 124
  landed_days_ago: 121
  comments:
    - [shop/cart/discounts.py, 'if coupon.expires_at < datetime.now():', "Use `timezone.now()`, `datetime.now()` is naive and this comparison will raise.", {fix: 'if coupon.expires_at < timezone.now():'}]
    - [shop/orders/services.py, 'order.shipped_at = datetime.now()', "Naive datetime. Should be `timezone.now()`."]
    - [shop/catalog/pricing.py, 'now = datetime.now()', "With `datetime.now()` the sale starts an hour late in summer. Please use `timezone.now()`."]
    - [shop/payments/refunds.py, 'refund.created_at = datetime.now()', "`datetime.now()` returns a naive datetime. Consider `timezone.now()` so that the value is timezone-aware.", {by: copilot}]
    - [shop/accounts/models.py, 'joined_at = models.DateTimeField(default=datetime.now)', "Can you make this `timezone.now`? We don't store naive datetimes."]
    - [shop/checkout/services.py, 'held_until = datetime.now() + HOLD', "`timezone.now()` rather than `datetime.now()` here."]

- name: docstrings
  category: documentation
  rule: Give every public function a docstring.
  fate: removed
  days_ago: [350, 160]
  decided_days_ago: 152
  landed_days_ago: 150
  comments:
    - [shop/cart/totals.py, 'def allocate(discount, lines):', "Please add a docstring to this function."]
    - [shop/checkout/tax.py, 'def reverse_charge(order):', "Public function, so it needs a docstring."]
    - [shop/orders/services.py, 'def split(order, warehouses):', "Could you write a docstring saying what the function returns?"]
    - [shop/catalog/search.py, 'def boost(hit, signals):', "Missing docstring. I couldn't tell what this function does from its name."]
    - [shop/payments/gateway.py, 'def settle(batch):', "A short docstring on the public functions here would help."]

- name: feature-flags
  category: architecture
  rule: Put changes to the new checkout behind the `new_checkout` feature flag.
  fate: retiring
  days_ago: [340, 215]
  decided_days_ago: 208
  landed_days_ago: 205
  comments:
    - [shop/checkout/views.py, 'return render(request, "checkout/one_page.html")', "This needs to be behind the `new_checkout` feature flag."]
    - [web/src/CheckoutForm.tsx, '<ExpressPay />', "Please gate this on the `new_checkout` flag, only 5% of customers should see it."]
    - [shop/checkout/services.py, 'reserve_stock(cart)', "Shouldn't this be behind the `new_checkout` feature flag? It changes the old flow too."]
    - [shop/checkout/shipping.py, 'options += pickup_points(address)', "Put it behind the `new_checkout` flag so we can switch it off without a deploy."]
    - [shop/checkout/views.py, 'return redirect("checkout:review")', "Missing the `new_checkout` feature flag check."]

- name: css-modules
  category: style
  rule: Put styles in the component's CSS module, not in inline styles.
  fate: retired
  days_ago: [360, 262]
  decided_days_ago: 256
  landed_days_ago: 253
  comments:
    - [web/src/Header.tsx, '<nav style={{ display: "flex", gap: 12 }}>', "Move the inline styles to the CSS module.", {fix: '<nav className={styles.nav}>'}]
    - [web/src/ProductCard.tsx, '<span style={{ color: "red" }}>', "No inline styles please, use a class from the CSS module."]
    - [web/src/CartDrawer.tsx, '<aside style={{ width: 380 }}>', "Could this go in the CSS module? Inline styles can't use our breakpoints."]
    - [web/src/Gallery.tsx, '<ul style={{ margin: 0 }}>', "nit: CSS module instead of an inline style"]
    - [web/src/SearchBox.tsx, '<div style={{ zIndex: 99 }}>', "We keep styles in CSS modules rather than inline."]
